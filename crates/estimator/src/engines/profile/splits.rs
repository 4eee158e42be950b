//! The majority of k independent labels of any number of classes, as a sum over their counts.
//!
//! One table of powers serves every k, and nothing is differentiated. So this is a plain sum, where
//! the theory has a recurrence.

use lanes::{Lanes, lanes, vectorised};

/// Past this many splits, the direct engine buys more precision in a second.
const MAX_SPLITS: f64 = 10_000.0;
/// Laws are scaled by this, so that (SCALE·q)ⁱ/i! neither overflows nor underflows for i ≤ 255.
const SCALE: f64 = 30.0;

/// Every way to split k votes among the classes.
pub struct Splits {
    pub k: usize,
    classes: usize,
    /// The counts of the splits that each class wins alone, one split after another.
    wins: Vec<Vec<u8>>,
    /// The others.
    ties: Vec<TiedSplit>,
    /// k!/SCALEᵏ.
    factor: f64,
}

struct TiedSplit {
    counts: Vec<u8>,
    leaders: Vec<usize>,
}

/// (SCALE·q_c)ⁱ/i!, at index i·C + c.
#[derive(Default)]
pub struct Powers(Vec<Lanes>);

impl Powers {
    pub fn fill(&mut self, law: &[Lanes], k: usize) {
        self.0.clear();
        self.0.resize(law.len(), Lanes::ONE);
        vectorised!(for i in 1..=k {
            for chance in law {
                let power = self.0[self.0.len() - law.len()] * *chance * (SCALE / i as f64);
                // Products of such small numbers would be subnormal, and slow.
                self.0.push(lanes!(|i| if power[i] > 1e-100 { power[i] } else { 0.0 }));
            }
        });
    }

    #[inline(always)]
    fn of(&self, counts: &[u8], class: usize) -> Lanes {
        self.0[usize::from(counts[class]) * counts.len() + class]
    }

    #[inline(always)]
    fn product(&self, counts: &[u8]) -> Lanes {
        let mut product = self.of(counts, 0);
        for class in 1..counts.len() {
            product *= self.of(counts, class);
        }
        product
    }
}

/// What settles ties in favour of the nearest point, from one smaller ball drawn at random.
pub struct NearestTieBreak {
    /// The powers of each class's share of the mass between the two balls.
    pub beyond: Powers,
    /// The rate at which a point of each class would appear at the smaller ball's surface, over the
    /// chance density of that ball.
    pub hazards: Vec<Lanes>,
}

impl Splits {
    /// Gives `None` if there are too many.
    pub fn new(k: usize, classes: usize) -> Option<Self> {
        let count: f64 = (1..classes).map(|c| (k + c) as f64 / c as f64).product();
        let mut counts = vec![0; classes];
        counts[0] = u8::try_from(k).ok().filter(|_| count <= MAX_SPLITS)?;
        let mut wins = vec![Vec::new(); classes];
        let mut ties = Vec::new();
        loop {
            let most = counts.iter().max();
            let leaders = Vec::from_iter((0..classes).filter(|&c| Some(&counts[c]) == most));
            match leaders[..] {
                [winner] => wins[winner].extend(&counts),
                _ => ties.push(TiedSplit { counts: counts.clone(), leaders }),
            }
            // The first class with votes passes one on, and gives the rest back to class 0.
            let Some(first) = counts[..classes - 1].iter().position(|count| *count > 0) else {
                let factor = (1..=k).map(|i| i as f64 / SCALE).product();
                return Some(Self { k, classes, wins, ties, factor });
            };
            counts[0] = std::mem::take(&mut counts[first]) - 1;
            counts[first + 1] += 1;
        }
    }

    /// The multiplications in one test point's loss.
    pub fn terms(&self) -> usize {
        self.wins.iter().map(Vec::len).sum::<usize>() + 8 * self.classes * self.ties.len()
    }

    pub fn has_ties(&self) -> bool {
        !self.ties.is_empty()
    }

    /// The expected loss. Ties are shared equally, unless `nearest` is given.
    pub fn loss(
        &self,
        powers: &Powers,
        nearest: Option<&NearestTieBreak>,
        losses: &[Lanes],
    ) -> Lanes {
        vectorised!({
            let mut total = Lanes::ZERO;
            for (splits, loss) in self.wins.iter().zip(losses) {
                let mut chance = Lanes::ZERO;
                for counts in splits.chunks_exact(self.classes) {
                    chance += powers.product(counts);
                }
                total += chance * *loss;
            }
            for tie in &self.ties {
                let mut shared = Lanes::ZERO;
                for &leader in &tie.leaders {
                    shared += losses[leader] * (tie.leaders.len() as f64).recip();
                }
                total += powers.product(&tie.counts) * shared;
                if let Some(nearest) = nearest {
                    total += tie.advantage(powers, nearest, losses, shared);
                }
            }
            total * self.factor
        })
    }
}

impl TiedSplit {
    /// An unbiased estimate of what the nearest point's win adds to the `shared` loss: one of a
    /// leader's points lies on the smaller ball, and all the leaders' other points lie beyond it.
    #[inline(always)]
    fn advantage(
        &self,
        powers: &Powers,
        nearest: &NearestTieBreak,
        losses: &[Lanes],
        shared: Lanes,
    ) -> Lanes {
        let mut chance = Lanes::ONE;
        let mut change = Lanes::ZERO;
        for class in 0..self.counts.len() {
            if self.leaders.contains(&class) {
                chance *= nearest.beyond.of(&self.counts, class);
                change += nearest.hazards[class] * (losses[class] - shared);
            } else {
                chance *= powers.of(&self.counts, class);
            }
        }
        chance * change * f64::from(self.counts[self.leaders[0]])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use knn::{Rule, Ties, Vote, Voter};

    #[test]
    fn the_loss_is_the_sum_over_all_sequences() {
        let law = [0.4, 0.3, 0.1, 0.2];
        let losses = [1.0, 10.0, 100.0, 1000.0];
        let mut powers = Powers::default();
        powers.fill(&law.map(Lanes::splat), 6);
        for k in 1..=6 {
            let term = |code: usize| {
                let voter = |j: usize| Voter { distance: j as f64, label: code >> (2 * j) & 3 };
                let voters = Vec::from_iter((0..k).map(voter));
                let mut chances = [0.0; 4];
                Vote::majority(k, Ties::Random).decide(&voters, &mut chances);
                let chance: f64 = voters.iter().map(|voter| law[voter.label]).product();
                chance * (0..4).map(|class| chances[class] * losses[class]).sum::<f64>()
            };
            let truth: f64 = (0..1 << (2 * k)).map(term).sum();
            let found = Splits::new(k, 4).unwrap().loss(&powers, None, &losses.map(Lanes::splat));
            assert!((found[0] / truth - 1.0).abs() < 1e-13, "k = {k}");
        }
    }
}

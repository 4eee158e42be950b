//! The area under the ROC curve: the chance that a class's row gets a higher probability of that
//! class than another row does. A tie counts half. It is averaged over the classes.

use std::collections::BTreeMap;

/// How often one rule gave each probability.
#[derive(Clone)]
pub struct Auc {
    /// For each class that counts and each probability's bits, the rows of other classes and of this one.
    counts: Vec<Option<BTreeMap<u32, [f64; 2]>>>,
}

impl Auc {
    /// Of two classes, each has the other's area, so only the `first` counts.
    pub fn new(classes: usize, first: usize) -> Self {
        Self {
            counts: (0..classes)
                .map(|class| (classes != 2 || class == first).then(BTreeMap::new))
                .collect(),
        }
    }

    /// Notes a probability of `class` for a row of the class `truth`. Zeros may be left out.
    pub fn add(&mut self, class: usize, probability: f32, truth: usize) {
        if let Some(counts) = self.counts[class].as_mut().filter(|_| probability > 0.0) {
            // The bits of positive floats are in their order.
            counts.entry(probability.to_bits()).or_default()[usize::from(class == truth)] += 1.0;
        }
    }

    /// Each class's area, given the number of rows of each. There is none if they are all of one.
    pub fn areas(&self, sizes: &[usize]) -> Vec<f64> {
        let rows: usize = sizes.iter().sum();
        let mut areas = Vec::new();
        for (counts, &size) in self.counts.iter().zip(sizes) {
            let Some(counts) = counts else { continue };
            let own = size as f64;
            let others = (rows - size) as f64;
            // From the highest probability down. The rows that are left at the end have 0.
            let mut own_left = own;
            let mut below = others;
            let mut wins = 0.0;
            for [theirs, ours] in counts.values().rev() {
                below -= theirs;
                wins += ours * (below + theirs / 2.0);
                own_left -= ours;
            }
            if own * others > 0.0 {
                areas.push((wins + own_left * below / 2.0) / (own * others));
            }
        }
        areas
    }
}

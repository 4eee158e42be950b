//! Refining a metric so that each row's near neighbours share its class.
//!
//! A row picks one of its candidates with a chance ∝ exp(−‖B(x − y)‖²), as in neighbourhood
//! components analysis (Goldberger and others, 2004). The loss is −ln of the chance that it picks its
//! own class, and a penalty holds B near the identity.

use super::descent::minimise;
use super::{Cloud, column};
use crate::data::dot;
use crate::data::ranking::Member;
use knn::matrix::product;
use lanes::{math, vectorised};
use nalgebra::DMatrix;

/// The most rows that serve as candidates.
const POOL: usize = 6000;
/// The most rows whose loss is summed.
const ANCHORS: usize = 3000;
/// The number of nearest rows that an anchor may pick.
const CANDIDATES: usize = 50;
/// At the start, the chance of being picked falls by e^[`FALL`] from the nearest row to this rank.
const FALL_RANK: usize = 15;
const FALL: f64 = 1.5;
/// Is added to the chance under the logarithm, so that a mislabelled row cannot rule the sum.
const FORGIVENESS: f64 = 0.05;
/// The weight of ‖B − I‖², up to [`PENALTY_ROWS`] rows. From there it grows with the rows, so that
/// the estimate of H has the last word where neighbours are so close that the loss is flat.
const PENALTY: f64 = 8.0;
const PENALTY_ROWS: f64 = 1000.0;
const STEPS: usize = 10;

/// Which entries of B may move.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freedom {
    Diagonal,
    Full,
}

/// The matrix B, to be applied to the cloud's points.
pub(super) fn refine(cloud: &Cloud, freedom: Freedom) -> DMatrix<f64> {
    let (n, rows) = cloud.points.shape();
    let identity = DMatrix::identity(n, n);
    let Some(loss) = Loss::new(&cloud.first(POOL), freedom) else { return identity };
    let penalty = PENALTY * (rows as f64 / PENALTY_ROWS).max(1.0);
    minimise(identity.clone(), STEPS, |matrix| {
        let ((value, gradient), moved) = (loss.at(matrix), matrix - &identity);
        (value + penalty * moved.norm_squared(), gradient + moved * (2.0 * penalty))
    })
}

struct Loss {
    /// The points, scaled to give the starting fall.
    points: DMatrix<f64>,
    transposed: DMatrix<f64>,
    /// Each anchor and its candidates.
    lists: Vec<(Member, Vec<Member>)>,
    freedom: Freedom,
}

impl Loss {
    /// `None` if every anchor's candidates are equally far.
    fn new(cloud: &Cloud, freedom: Freedom) -> Option<Self> {
        let mut lists = cloud.neighbourhoods((ANCHORS, CANDIDATES), |anchor, ranking| {
            (anchor, ranking.members.clone())
        });
        let gap = |(anchor, list): &(Member, Vec<Member>)| {
            let point = |member: Member| cloud.points.column(member.row as usize);
            let square = |rank: usize| (point(*anchor) - point(list[rank])).norm_squared();
            let (near, far) = (square(0), square(FALL_RANK.min(list.len()) - 1));
            (far > near * (1.0 + 1e-9) + 1e-30).then_some(far - near)
        };
        let mut gaps: Vec<f64> = lists.iter().filter_map(gap).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        let points = &cloud.points * (FALL / gaps.get(gaps.len() / 2)?).sqrt();
        // An anchor whose candidates all agree, or all disagree, adds a constant.
        lists.retain(|(anchor, list)| {
            let agrees = |member: &Member| member.class == anchor.class;
            list.iter().any(agrees) && !list.iter().all(agrees)
        });
        Some(Self { transposed: points.transpose(), points, lists, freedom })
    }

    /// The loss and its gradient.
    fn at(&self, matrix: &DMatrix<f64>) -> (f64, DMatrix<f64>) {
        if self.freedom == Freedom::Full {
            let (value, pulls) = self.at_images(&product(matrix, &self.points));
            return (value, product(&pulls, &self.transposed));
        }
        let (weights, mut images) = (matrix.diagonal(), self.points.clone());
        images.column_iter_mut().for_each(|mut image| image.component_mul_assign(&weights));
        let (value, pulls) = self.at_images(&images);
        (value, DMatrix::from_diagonal(&pulls.component_mul(&self.points).column_sum()))
    }

    /// The loss, and its gradient with respect to each image.
    fn at_images(&self, images: &DMatrix<f64>) -> (f64, DMatrix<f64>) {
        let n = images.nrows();
        let (mut total, mut pulls) = (0.0, vec![0.0; images.len()]);
        let (mut offsets, mut own) = (vec![0.0; CANDIDATES * n], vec![0.0; n]);
        vectorised!(for (anchor, list) in &self.lists {
            let mut chances = [0.0; CANDIDATES];
            let chances = &mut chances[..list.len()];
            for ((offset, square), other) in
                offsets.chunks_exact_mut(n).zip(&mut *chances).zip(list)
            {
                let pairs = column(images, anchor.row).iter().zip(column(images, other.row));
                offset.iter_mut().zip(pairs).for_each(|(offset, (x, y))| *offset = x - y);
                *square = dot(offset, offset);
            }
            let nearest = chances.iter().copied().fold(f64::INFINITY, math::min);
            for chance in &mut *chances {
                *chance = math::exp(nearest - *chance);
            }
            let agreement = |other: &Member| f64::from(other.class == anchor.class);
            let all: f64 = chances.iter().sum();
            let right =
                chances.iter().zip(list).map(|(c, other)| c * agreement(other)).sum::<f64>() / all;
            total -= math::ln((right + FORGIVENESS) / (1.0 + FORGIVENESS));

            let scale = 2.0 / (all * (right + FORGIVENESS));
            own.fill(0.0);
            for ((offset, chance), other) in offsets.chunks_exact(n).zip(&*chances).zip(list) {
                let strength = scale * chance * (agreement(other) - right);
                let theirs = &mut pulls[other.row as usize * n..][..n];
                for ((theirs, own), offset) in theirs.iter_mut().zip(&mut own).zip(offset) {
                    *theirs -= strength * offset;
                    *own += strength * offset;
                }
            }
            let pull = &mut pulls[anchor.row as usize * n..][..n];
            pull.iter_mut().zip(&own).for_each(|(pull, own)| *pull += own);
        });
        (total, DMatrix::from_vec(n, images.ncols(), pulls))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Geometry;
    use crate::data::testing::grid;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let data = grid(80, 3, 1000, 3, 1);
        let geometry = Geometry::unscaled(&data, 2.0).unwrap();
        let points = DMatrix::from_column_slice(3, 80, data.points());
        let cloud = Cloud {
            groups: None,
            points,
            labels: data.labels(),
            classes: 3,
            space: geometry.space(),
        };
        for (freedom, entry) in [(Freedom::Full, (0, 2)), (Freedom::Diagonal, (1, 1))] {
            let loss = Loss::new(&cloud, freedom).unwrap();
            let at = |shift: f64| {
                let mut matrix = DMatrix::identity(3, 3);
                matrix[entry] += 0.3 + shift;
                loss.at(&matrix)
            };
            let slope = (at(1e-6).0 - at(-1e-6).0) / 2e-6;
            assert!((at(0.0).1[entry] / slope - 1.0).abs() < 1e-6);
        }
    }
}

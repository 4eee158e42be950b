//! The expected outer product of the posteriors' gradients.
//!
//! Around each anchor, the class indicators are regressed on the neighbours' offsets, with one
//! covariance S pooled over all anchors: ∇η_c = S⁻¹ b_c, where b_c is the covariance of the offset
//! with the indicator of class c. So H ∝ S⁻¹ (Σ b_c b_cᵀ − noise) S⁻¹.

use super::cloud::Cloud;
use super::spectrum::Spectrum;
use knn::matrix::product;
use lanes::vectorised;
use nalgebra::DMatrix;

/// Gradients are estimated at a third of the points, whose neighbourhoods overlap, within these limits.
const ANCHORS: [usize; 2] = [500, 2000];
/// A neighbourhood holds this many times the root of the rows, so it grows as its radius shrinks.
const REACH: f64 = 1.5;
/// The offsets that each neighbourhood adds to S.
const SAMPLED_OFFSETS: usize = 3;
/// S gains this share of the identity, and columns / rows more, since so few rows misjudge it.
const RIDGE: f64 = 1e-3;

/// What one neighbourhood adds to each sum of outer products, one vector after another.
#[derive(Default)]
struct Terms {
    slopes: Vec<f32>,
    offsets: Vec<f32>,
    noise: Vec<f32>,
}

/// H in the coordinates of `cloud`, with neighbours as `searched`, its image, ranks them.
///
/// `None` if no direction shows more than noise.
pub fn estimate(cloud: &Cloud, searched: &Cloud) -> Option<Spectrum> {
    let (n, rows) = cloud.points.shape();
    let depth = (REACH * (rows as f64).sqrt()) as usize;
    let anchors = (rows / 3).clamp(ANCHORS[0], ANCHORS[1]);
    let terms = searched.neighbourhoods(anchors, depth, &|anchor, list| {
        let members =
            Vec::from_iter([anchor].into_iter().chain(list.iter().map(|near| near.index)));
        vectorised!(Terms::new(cloud, &members))
    });
    let sum = |part: fn(&Terms) -> &[f32]| {
        let vectors = Vec::from_iter(terms.iter().map(part)).concat();
        let vectors = DMatrix::from_vec(n, vectors.len() / n, vectors);
        product(&vectors, &vectors.transpose()).cast::<f64>()
    };
    let signal = sum(|terms| &terms.slopes) - sum(|terms| &terms.noise);
    let spread = sum(|terms| &terms.offsets);
    let unit = Some(spread.trace() / n as f64).filter(|unit| unit.is_normal())?;
    let ridge = DMatrix::identity(n, n) * (RIDGE + n as f64 / rows as f64);
    let inverse = (spread / unit + ridge).cholesky()?.inverse();
    Spectrum::of(product(&product(&inverse, &signal), &inverse))
}

impl Terms {
    /// The first of the `members` is the anchor. Sums are taken about it, so that they keep their digits.
    #[inline(always)]
    fn new(cloud: &Cloud, members: &[usize]) -> Self {
        let n = cloud.points.nrows();
        let size = members.len() as f32;
        let anchor = cloud.point(members[0]);
        let mut sums = vec![0.0; n * cloud.classes];
        let mut counts = vec![0.0; cloud.classes];
        for &member in members {
            let class = cloud.labels[member];
            let offset = cloud.point(member).iter().zip(anchor);
            counts[class] += 1.0;
            sums[class * n..][..n].iter_mut().zip(offset).for_each(|(sum, (x, y))| *sum += x - y);
        }
        let present = || sums.chunks_exact(n).zip(&counts).filter(|(_, count)| **count > 0.0);
        let mut mean = vec![0.0; n];
        for (sum, _) in present() {
            mean.iter_mut().zip(sum).for_each(|(mean, sum)| *mean += sum / size);
        }

        // Labels that had nothing to do with position would give Σ b_c b_cᵀ = impurity · S / size.
        let impurity = 1.0 - counts.iter().map(|count| count * count).sum::<f32>() / (size * size);
        let mut terms = Self::default();
        let stride = members.len().div_ceil(SAMPLED_OFFSETS);
        for draw in 0..SAMPLED_OFFSETS {
            let point = cloud.point(members[(members[0] + draw * stride) % members.len()]);
            terms
                .offsets
                .extend(point.iter().zip(anchor).zip(&mean).map(|((x, y), mean)| x - y - mean));
        }
        if impurity > 0.0 {
            let scale = (impurity / (size * SAMPLED_OFFSETS as f32)).sqrt();
            terms.noise.extend(terms.offsets.iter().map(|offset| scale * offset));
            for (sum, count) in present() {
                terms
                    .slopes
                    .extend(sum.iter().zip(&mean).map(|(sum, mean)| (sum - count * mean) / size));
            }
        }
        terms
    }
}

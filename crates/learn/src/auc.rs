//! The area under the ROC curve: the chance that a class's row gets a higher probability of that
//! class than another row does. A tie counts half. It is averaged over the classes.

use std::collections::BTreeMap;

/// How often one rule gave each probability.
#[derive(Clone, Debug)]
pub struct Auc {
    /// For each class and each probability's bits, the rows of other classes and of this one.
    counts: Vec<BTreeMap<i32, [f64; 2]>>,
}

impl Auc {
    pub fn new(classes: usize) -> Self {
        // Of two classes, each has the other's area.
        Self { counts: vec![BTreeMap::new(); if classes == 2 { 1 } else { classes }] }
    }

    /// Notes a probability of `class` for a row of the class `truth`. Zeros may be left out.
    pub fn add(&mut self, class: usize, probability: f32, truth: usize) {
        if let Some(counts) = self.counts.get_mut(class) {
            // The bits of a float's size are in the order of that size.
            let key = probability.abs().to_bits() as i32 * probability.signum() as i32;
            counts.entry(key).or_default()[usize::from(class == truth)] += 1.0;
        }
    }

    /// The area, given the number of rows of each class. It is a half if they are all of one.
    pub fn finish(self, sizes: &[usize]) -> f64 {
        let rows = sizes.iter().sum::<usize>() as f64;
        let area = |(mut counts, size): (BTreeMap<i32, [f64; 2]>, &usize)| {
            let (own, others) = (*size as f64, rows - *size as f64);
            let seen =
                counts.values().fold([0.0; 2], |sum, count| [sum[0] + count[0], sum[1] + count[1]]);
            counts.insert(0, [others - seen[0], own - seen[1]]);
            let (mut below, mut wins) = (0.0, 0.0);
            for [theirs, ours] in counts.into_values() {
                wins += ours * (below + theirs / 2.0);
                below += theirs;
            }
            (own * others > 0.0).then(|| wins / (own * others))
        };
        let areas: Vec<f64> = self.counts.into_iter().zip(sizes).filter_map(area).collect();
        if areas.is_empty() { 0.5 } else { areas.iter().sum::<f64>() / areas.len() as f64 }
    }
}

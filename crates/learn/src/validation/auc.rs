//! The area under the ROC curve: the chance that a class's row gets a higher probability of that
//! class than another row does. A tie counts half. It is averaged over the classes.

use std::collections::BTreeMap;

/// How often one rule gave each probability.
#[derive(Clone, Debug)]
pub struct Auc {
    /// For each class and each probability's bits, the rows of other classes and of this one.
    counts: Vec<BTreeMap<u32, [f64; 2]>>,
}

impl Auc {
    pub fn new(classes: usize) -> Self {
        // Of two classes, each has the other's area.
        Self { counts: vec![BTreeMap::new(); if classes == 2 { 1 } else { classes }] }
    }

    /// Notes a probability of `class` for a row of the class `truth`. Zeros may be left out.
    pub fn add(&mut self, class: usize, probability: f32, truth: usize) {
        if let Some(counts) = self.counts.get_mut(class).filter(|_| probability > 0.0) {
            // The bits of positive floats are in their order.
            counts.entry(probability.to_bits()).or_default()[usize::from(class == truth)] += 1.0;
        }
    }

    /// The area, given the number of rows of each class. It is a half if they are all of one.
    pub fn area(&self, sizes: &[usize]) -> f64 {
        let rows: usize = sizes.iter().sum();
        let mut areas = Vec::new();
        for (counts, &size) in self.counts.iter().zip(sizes) {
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
        if areas.is_empty() { 0.5 } else { areas.iter().sum::<f64>() / areas.len() as f64 }
    }
}

//! Formulas that are only ever evaluated, and so need no bounds.

use crate::formula::Formula;
use crate::tape::{Graph, Tape};
use crate::{FormulaPlace, ProblemError, map_points};
use lanes::Lanes;

/// Several formulas in the same coordinates.
#[derive(Clone, Debug)]
pub(super) struct Functions {
    pub tape: Tape,
    inputs: usize,
}

impl Functions {
    /// `place` says where each formula stands in the problem's description.
    pub fn new(
        formulas: &[Formula],
        inputs: usize,
        place: impl Fn(usize) -> FormulaPlace,
    ) -> Result<Self, ProblemError> {
        let (mut graph, mut outputs) = (Graph::default(), Vec::new());
        for (index, formula) in formulas.iter().enumerate() {
            let value = graph.compile(formula).map_err(place(index).locate())?;
            outputs.push(graph.node(value));
        }
        Ok(Self { tape: graph.tape.extract(&outputs), inputs })
    }

    /// Writes each formula's values at a batch of points.
    pub fn evaluate(&self, x: &[Lanes], scratch: &mut Vec<Lanes>, values: &mut [Lanes]) {
        self.tape.evaluate(x, scratch);
        values.iter_mut().zip(&self.tape.outputs).for_each(|(value, &node)| *value = scratch[node]);
    }

    /// All the formulas' values at each of the listed `points` in turn.
    pub fn at(&self, points: &[f64]) -> Vec<f64> {
        let scratch = &mut Vec::new();
        let outputs = self.tape.outputs.len();
        map_points(points, self.inputs, outputs, &mut |x, values| self.evaluate(x, scratch, values))
    }
}

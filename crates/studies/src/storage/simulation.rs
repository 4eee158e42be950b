//! A finished measurement, as the plain numbers that a shard holds.

use estimator::{Engine, Measurement, Stop};

/// Each is stored as its place here, so new ones go at the end.
const ENGINES: [Engine; 2] = [Engine::Direct, Engine::Local];
const STOPS: [Stop; 4] = [Stop::Precise, Stop::Capped, Stop::NearZero, Stop::Rounding];

/// A measurement, and the engine that made it.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulation {
    /// The engine.
    pub engine: Engine,
    /// What it measured.
    pub measurement: Measurement,
}

impl Simulation {
    /// The engine, stop, trials, shared errors and count of replicates, then their excesses and risks.
    pub fn to_numbers(&self) -> Vec<f64> {
        let Measurement { excesses, risks, trials, stop, rounding, relative_error, .. } =
            &self.measurement;
        let engine = ENGINES.iter().position(|engine| *engine == self.engine);
        let [engine, stop] = [engine, STOPS.iter().position(|each| each == stop)]
            .map(|place| place.expect("every engine and stop is listed") as f64);
        let head = [engine, stop, *trials as f64, *rounding, *relative_error, risks.len() as f64];
        [&head, &excesses[..], risks].concat()
    }

    /// Reads what [`to_numbers`](Self::to_numbers) gave from the front of `numbers`.
    pub fn take(numbers: &mut &[f64]) -> Option<Self> {
        let &[engine, stop, trials, rounding, relative_error, count] = numbers.split_off(..6)?
        else {
            return None;
        };
        let measurement = Measurement {
            excesses: numbers.split_off(..count as usize)?.into(),
            risks: numbers.split_off(..count as usize)?.into(),
            regrets: Vec::new(),
            trials: trials as u64,
            stop: *STOPS.get(stop as usize)?,
            rounding,
            relative_error,
        };
        Some(Self { engine: *ENGINES.get(engine as usize)?, measurement })
    }
}

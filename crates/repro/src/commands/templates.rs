//! The files that `repro init` writes.

pub struct Template {
    pub name: &'static str,
    pub about: &'static str,
    pub text: &'static str,
}

macro_rules! template {
    ($name:literal, $about:literal) => {
        template!($name, $about, concat!("templates/", $name, ".toml"))
    };
    ($name:literal, $about:literal, $path:expr) => {
        Template { name: $name, about: $about, text: include_str!(concat!("../../", $path)) }
    };
}

pub const TEMPLATES: &[Template] = &[
    template!("fourier", "Problem: waves on a torus, where the theorem holds"),
    template!("gaussian", "Problem: normal classes, and mixtures of normals"),
    template!("expression", "Problem: densities typed as formulas"),
    template!("independent", "Problem: independent axes with named laws, heavy tails included"),
    template!("posterior", "Problem: a law for the points, and formulas for the label's chances"),
    template!("discrete", "Problem: probabilities on a list of points"),
    template!("standard", "Problem: one from the literature, by name"),
    template!("random", "Problem: random smooth ones, from a seed"),
    template!("risk", "Study: the risk against m, with every option shown"),
    template!("best-k", "Study: the regret against k, and the best k at each m"),
    template!("curvature", "Study: c2 over many weight matrices, and H from simulation"),
    template!("best-metric", "Study: the best p and A at each finite m"),
    template!("ties", "Study: two rules for equally distant points"),
    template!("local-rules", "Study: other rules that read only the k nearest points"),
    template!("cover-hart", "Study: the limit risk against the Bayes risk"),
    template!("convergence", "Study: how the risk given one sample settles as m grows"),
    template!("consistency", "Study: which schedules of k reach the Bayes risk"),
    template!("error-estimates", "Study: deleted, holdout and resubstitution estimates"),
    template!("condensing", "Study: points kept against risk, after condensing or editing"),
    template!("condensed-bound", "Study: the bound for a sample condensed to J points"),
    template!("finding", "Snapp and Venkatesh's finding", "../../experiments/finding.toml"),
    template!("slurm", "A script that spreads a run over a Slurm cluster", "templates/slurm.sh"),
];

#[cfg(test)]
mod tests {
    use super::*;
    use experiment::Experiment;
    use std::path::Path;
    use studies::Plan;

    #[test]
    fn every_kind_and_study_has_a_template_that_can_run() {
        let mut covered = Vec::from_iter(sim::STANDARD_PROBLEMS.iter().map(|problem| problem.name));
        for Template { name, text, .. } in
            TEMPLATES.iter().filter(|each| !each.text.starts_with("#!"))
        {
            let plan = Experiment::parse(Path::new(name), text).and_then(Plan::new);
            let plan = plan.unwrap_or_else(|error| panic!("{error}"));
            let experiment = plan.experiment();
            if experiment.study == *name || experiment.resolved()["problem"]["kind"] == *name {
                covered.push(name);
            }
        }
        let schema = studies::schema();
        let kinds = schema["properties"]["problem"]["properties"]["kind"]["enum"].as_array();
        let kinds = kinds.unwrap().iter().map(|kind| kind.as_str().unwrap());
        for name in kinds.chain(studies::study_names()) {
            assert!(covered.contains(&name), "{name} has no template");
        }
    }
}

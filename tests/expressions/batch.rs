//! Compiles many cases to one module of PTX, and runs it.

use std::fs;
use std::path::PathBuf;

use passmode_tests::gpu::{Gpu, results};
use passmode_tests::passmode;

use crate::case::{Case, THREADS};
use crate::kernel::{self, Kernels, Target};

/// Where and how cases are compiled.
pub struct Compiler {
    pub file: PathBuf,
    pub cpu: &'static str,
    pub opt_level: &'static str,
}

pub struct Failure {
    /// The index of the case.
    pub case: usize,
    pub symptom: String,
}

impl Compiler {
    pub fn flags(&self) -> Vec<String> {
        let opt_level = format!("-Copt-level={}", self.opt_level);
        ["--cpu", self.cpu, "--", &opt_level, "-Cdebug-assertions=off"].map(String::from).into()
    }

    /// The cases with a wrong result, in order. If the compiler or the simulator stops, the search
    /// ends at the first part of `cases` that has a failure.
    pub fn failures(&self, cases: &[Case], kernels: Kernels) -> Vec<Failure> {
        let symptom = match self.run(cases, kernels) {
            Ok(failures) => return failures,
            Err(symptom) => symptom,
        };
        if cases.len() > 1 {
            let (front, back) = cases.split_at(cases.len() / 2);
            for (start, part) in [(0, front), (front.len(), back)] {
                let mut failures = self.failures(part, kernels);
                failures.iter_mut().for_each(|failure| failure.case += start);
                if !failures.is_empty() {
                    return failures;
                }
            }
        }
        vec![Failure { case: 0, symptom }]
    }

    fn run(&self, cases: &[Case], kernels: Kernels) -> Result<Vec<Failure>, String> {
        fs::write(&self.file, kernels.source(cases, Target::Gpu)).unwrap();
        let output = passmode().arg("build").arg(&self.file).args(self.flags()).output().unwrap();
        if !output.status.success() {
            return Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
        }
        let mut gpu =
            Gpu::load(str::from_utf8(&output.stdout).unwrap()).map_err(|it| it.to_string())?;
        let mut failures = Vec::new();
        for (kernel, cases) in cases.chunks(kernels.cases_in_each).enumerate() {
            let rows = kernels.rows(cases);
            let (buffer, arguments) = (gpu.upload(&rows), [results(0, rows.len())]);
            let launch =
                gpu.launch(&kernel::name(kernel), [1, THREADS as u32], &[buffer], &arguments);
            launch.map_err(|error| error.to_string())?;
            let rows = gpu.download(buffer, rows.len());
            gpu.simulator.free(buffer).unwrap();
            for (index, case) in cases.iter().enumerate() {
                if let Some(symptom) = kernels.wrong_result(&rows, index, case) {
                    failures
                        .push(Failure { case: kernel * kernels.cases_in_each + index, symptom });
                }
            }
        }
        Ok(failures)
    }
}

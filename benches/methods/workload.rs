//! A seeded gallery with its probes, and the stopwatch.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use facespan::recognition::{Method, Model, Query, Recipe};
use serde::Deserialize;

use crate::people::{Population, Vector, query, subject};

/// Subjects in each update while loading.
const BATCH: usize = 1000;

/// Faces are drawn when they are needed, so that the benchmark holds no copy of the gallery.
pub struct Workload {
    subjects: usize,
    each: usize,
    dimensions: usize,
    noise: f32,
    probes: Vec<Vector>,
}

/// In seconds: the fastest training, and the median probe.
#[derive(Deserialize)]
pub struct Peer {
    pub train: f64,
    pub probe: f64,
    pub choices: Vec<i64>,
}

impl Workload {
    pub fn new(subjects: usize, each: usize, dimensions: usize, noise: f32, probes: usize) -> Self {
        println!(
            "{} faces of {dimensions} values, {subjects} subjects",
            subjects * each
        );
        let mut workload = Self {
            subjects,
            each,
            dimensions,
            noise,
            probes: Vec::new(),
        };
        for probe in 0..probes {
            let mut faces = workload.faces(probe * subjects / probes, each + 1 + probe % 5);
            workload.probes.extend(faces.pop());
        }
        workload
    }

    fn faces(&self, id: usize, count: usize) -> Vec<Vector> {
        let mut population = Population::new(id as u64, self.dimensions);
        population.noise = self.noise;
        population.people(&[count]).1.remove(0)
    }

    pub fn load(&self, recipe: Recipe) -> Model {
        let mut model = Model::new(recipe);
        for first in (0..self.subjects).step_by(BATCH) {
            let ids = first..self.subjects.min(first + BATCH);
            model.update(
                ids.map(|id| subject(id, &self.faces(id, self.each)))
                    .collect(),
            );
        }
        model
    }

    /// The median time of a probe, and each probe's first choice.
    pub fn identify(&self, model: &Model, method: Method) -> (f64, Vec<i64>) {
        let query = Query {
            top: 5,
            ..query(method)
        };
        let first = |probe| timed(|| model.identify(probe, &query).candidates[0].subject);
        let (times, choices) = self.probes.iter().map(|probe| first(probe)).unzip();
        (median(times), choices)
    }

    /// The median time to copy the snapshot and add a subject to the copy.
    pub fn enrol_one(&self, model: &Model) -> f64 {
        let times = (self.subjects..self.subjects + 200).map(|id| {
            let newcomer = vec![subject(id, &self.faces(id, 1))];
            timed(|| model.clone().update(newcomer)).0
        });
        median(times.collect())
    }

    /// The median time to copy the snapshot and take a subject out of the copy.
    pub fn delete_one(&self, model: &Model) -> f64 {
        let ids = (0..self.subjects).step_by(self.subjects.div_ceil(200));
        let times = ids.map(|id| timed(|| model.clone().update(vec![subject(id, &[])])).0);
        median(times.collect())
    }

    pub fn peer(&self, task: &str) -> Peer {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, vectors: &mut dyn Iterator<Item = Vector>| {
            let mut file = BufWriter::new(File::create(folder.path().join(name)).unwrap());
            vectors.for_each(|vector| file.write_all(bytemuck::cast_slice(&vector)).unwrap());
        };
        write(
            "faces",
            &mut (0..self.subjects).flat_map(|id| self.faces(id, self.each)),
        );
        write("probes", &mut self.probes.iter().cloned());
        let output = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()))
            .args([
                concat!(env!("CARGO_MANIFEST_DIR"), "/benches/methods/peer.py"),
                task,
            ])
            .arg(folder.path())
            .args([self.dimensions.to_string(), self.each.to_string()])
            // These would keep OpenBLAS from choosing its best kernels.
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE")
            .stderr(Stdio::inherit())
            .output()
            .expect("PYTHON names an interpreter");
        serde_json::from_slice(&output.stdout).expect("the peer needs numpy, scipy and faiss-cpu")
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

pub fn fastest<T>(runs: usize, work: impl Fn() -> T) -> (f64, T) {
    let runs = (0..runs).map(|_| timed(&work));
    runs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The most bytes that this process has had resident, where Linux says.
pub fn peak_memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    Some(1024 * rest.split_whitespace().next()?.parse::<usize>().ok()?)
}

//! `facespan eval`: measures the methods on a folder of labelled faces, with no server.

mod list;
mod read;
mod table;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use self::read::Reader;
use super::terminal::progress_bar;
use crate::{
    evaluation::{self, Monitor, Names, Options, SplitOrder},
    pipeline::{Extractor, FaceChoice, Kind, Limits, Pipeline},
    recognition::{Method, Recipe},
    vision::{ModelOptions, Models},
};

const MOST_PIXELS: u32 = 16_384;
const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(600);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A folder of DIR/<subject>/<images>; for `vector`, of JSON arrays in .json files
    dir: PathBuf,
    /// What the files hold
    #[arg(long, value_enum, default_value_t)]
    pipeline: Kind,
    /// The size that `pixels` scales faces to [default: 32x32]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Which face of a photo is the labelled one: only, largest, central or an index
    #[arg(long, default_value = "largest")]
    face: FaceChoice,
    /// The methods to compare, separated by commas [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    methods: Vec<Method>,
    /// A parameter's values to try, for one method (ktsrc.sigma=1,2) or all that have it (mu=0.1)
    #[arg(long, value_name = "NAME=V[,V…]", value_parser = parse_param)]
    param: Vec<(String, Value)>,
    /// Faces enrolled for each subject; the others are probes [default: half, or all with --test]
    #[arg(long, value_name = "N")]
    train_per_subject: Option<usize>,
    /// How many times the faces are divided
    #[arg(long, value_name = "N", default_value_t = Options::default().splits)]
    splits: usize,
    /// The same seed gives the same splits
    #[arg(long, default_value_t)]
    seed: u64,
    /// Which faces are enrolled
    #[arg(long, value_enum, default_value_t)]
    split: SplitOrder,
    /// Takes the probes from this folder, laid out like DIR; subjects not in DIR are strangers
    #[arg(long, value_name = "DIR")]
    test: Option<PathBuf>,
    /// A folder of people who are not in DIR [default: half the subjects stand in]
    #[arg(long, value_name = "DIR")]
    strangers: Option<PathBuf>,
    /// The share of strangers that may be given a name [default: 0.003]
    #[arg(long, value_name = "RATE")]
    false_match_rate: Option<f64>,
    /// Does not look for mislabelled faces and duplicate subjects
    #[arg(long)]
    no_audit: bool,
    /// Prints JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Draws the CMC, the DET and the error against each parameter, as SVG
    #[arg(long, value_name = "FILE", value_parser = parse_plot)]
    plot: Option<PathBuf>,
    /// A folder that holds the face models [default: downloaded into the user's cache]
    #[arg(long, value_name = "DIR", env = "FACESPAN_MODELS_DIR")]
    models_dir: Option<PathBuf>,
    /// ONNX Runtime's shared library, to run the face models with
    #[arg(long, value_name = "FILE", env = "FACESPAN_ONNXRUNTIME_LIBRARY")]
    onnxruntime_library: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let pipeline = Pipeline::new(args.pipeline, args.size);
    let recipe = pipeline.recipe();
    let options = args.options(&recipe)?;
    let files = list::files(&args)?;
    let reader = Reader {
        extractor: args.extractor(pipeline).await?,
        face: args.face,
    };
    let faces = reader.read(files).await?;

    let report = tokio::task::spawn_blocking(move || {
        let bar = progress_bar("Evaluating", 1);
        let monitor = Monitor {
            progress: &|done, total| {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            },
            cancelled: &|| false,
        };
        let names = Names {
            subject: &|id| faces.subjects[id as usize].clone(),
            face: &|id| faces.files[id as usize].display().to_string(),
        };
        let mut report =
            evaluation::evaluate_dataset(&faces.dataset, &recipe, names, &options, monitor)?;
        report.notes.extend(faces.note());
        anyhow::Ok(report)
    });
    let mut report = report.await??;

    let plots = std::mem::take(&mut report.plots);
    let text = match args.json {
        true => serde_json::to_string_pretty(&report)?,
        false => table::render(&report),
    };
    writeln!(io::stdout(), "{text}")?;
    ensure!(
        !report.results.is_empty(),
        "no error rate could be measured"
    );
    if let Some(file) = &args.plot {
        std::fs::write(file, evaluation::side_by_side(&plots))
            .with_context(|| format!("cannot write {file:?}"))?;
    }
    Ok(())
}

impl Args {
    fn options(&self, recipe: &Recipe) -> anyhow::Result<Options> {
        ensure!(
            self.size.is_none() || self.pipeline == Kind::Pixels,
            "--size is for --pipeline pixels alone"
        );
        ensure!(
            self.face != FaceChoice::All,
            "--face must choose one face: only, largest, central or an index"
        );
        let mut options = Options {
            splits: self.splits,
            split: self.split,
            seed: self.seed,
            train_per_subject: self.train_per_subject,
            false_match_rate: self.false_match_rate,
            audit: !self.no_audit,
            plots: self.plot.is_some(),
            ..Options::default()
        };
        if !self.methods.is_empty() {
            options.methods.clone_from(&self.methods);
        }
        let defaults = json!(recipe.params);
        for (path, values) in &self.param {
            let (owner, name) = path.split_once('.').unwrap_or(("", path));
            let mut methods = options.methods.clone();
            methods.retain(|method| {
                let method: &str = method.into();
                [method, ""].contains(&owner) && defaults[method].get(name).is_some()
            });
            ensure!(
                !methods.is_empty(),
                "--param: none of the chosen methods has {path:?}; the defaults are {defaults}"
            );
            for method in methods {
                let params = options.params.entry(method).or_default();
                if params.insert(name.to_owned(), values.clone()).is_some() {
                    bail!("--param: {method}.{name} is given twice; list its values with commas");
                }
            }
        }
        options.validate(recipe)?;
        Ok(options)
    }

    async fn extractor(&self, pipeline: Pipeline) -> anyhow::Result<Extractor> {
        let models = Models::new(ModelOptions {
            dir: self.models_dir.clone(),
            onnxruntime_library: self.onnxruntime_library.clone(),
            ..ModelOptions::default()
        });
        let networks = match pipeline {
            Pipeline::Photo => Some(models.get(DOWNLOAD_PATIENCE).await?),
            _ => None,
        };
        Ok(Extractor {
            pipeline,
            limits: Limits::default(),
            networks,
        })
    }
}

fn parse_size(text: &str) -> anyhow::Result<[u32; 2]> {
    let (width, height) =
        (text.split_once(['x', 'X', '×'])).context("expected WxH, as in 32x32")?;
    let [width, height]: [u32; 2] = [width.parse()?, height.parse()?];
    ensure!(
        (2..=MOST_PIXELS).contains(&width.saturating_mul(height)),
        "must have from 2 to {MOST_PIXELS} pixels"
    );
    Ok([width, height])
}

/// Refuses now what would otherwise fail after the whole evaluation.
fn parse_plot(text: &str) -> anyhow::Result<PathBuf> {
    let file = std::path::absolute(text)?;
    ensure!(
        (file.extension()).is_some_and(|it| it.eq_ignore_ascii_case("svg")),
        "the plots are SVG, so the name must end in .svg"
    );
    ensure!(
        file.parent().is_some_and(Path::is_dir),
        "its folder does not exist"
    );
    Ok(file)
}

fn parse_param(text: &str) -> anyhow::Result<(String, Value)> {
    let (name, values) = (text.split_once('=')).context("expected NAME=VALUE, as in sigma=1,2")?;
    let values = values.split(',').map(|value| {
        let number = value.parse::<u64>().map(Value::from);
        let number = number.or_else(|_| value.parse::<f64>().map(Value::from));
        // JSON has no infinity: that stays text, which the parameter then refuses.
        number.ok().filter(Value::is_number).unwrap_or(value.into())
    });
    Ok((name.to_owned(), values.collect()))
}

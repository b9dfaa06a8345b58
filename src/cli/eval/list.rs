//! Which files to read, and the part that each plays.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use unicode_normalization::UnicodeNormalization;

use super::Args;
use crate::{evaluation::folder, pipeline::Kind};

pub enum Part {
    Enrolled(String),
    Test(String),
    Stranger,
}

/// Those of the gallery come first.
pub fn files(args: &Args) -> anyhow::Result<Vec<(PathBuf, Part)>> {
    let (wanted, kind): (fn(&Path) -> bool, _) = match args.pipeline {
        Kind::Vector => (is_json, ".json files"),
        _ => (folder::is_image, "images"),
    };
    let all = Vec::from_iter(
        [&args.dir]
            .into_iter()
            .chain(&args.test)
            .chain(&args.strangers),
    );
    let all: Vec<_> = (all.iter().map(|dir| resolve(dir))).collect::<Result<_, _>>()?;
    let list = |dir: &Path| {
        let root = resolve(dir)?;
        ensure!(
            all.iter().filter(|it| **it == root).count() == 1,
            "{dir:?} is given twice; DIR, --test and --strangers must be different folders"
        );
        // One folder may lie inside another, as in `faces` and `faces/unknown`.
        let inner = all.iter().filter_map(|it| it.strip_prefix(&root).ok());
        let inner = Vec::from_iter(inner.map(|it| dir.join(it)).filter(|it| it != dir));
        let found = folder::files(dir, wanted);
        let mut found = found.with_context(|| format!("cannot read {dir:?}"))?;
        found.retain(|file| !inner.iter().any(|it| file.starts_with(it)));
        Ok(found)
    };
    let labelled = |dir: &Path, part: fn(String) -> Part| {
        let found = list(dir)?;
        let count = found.len();
        let mut files = Vec::new();
        for it in folder::by_subject(dir, found)? {
            let subject: String = it.subject.trim().nfc().collect();
            files.extend((it.files.into_iter()).map(|file| (file, part(subject.clone()))));
        }
        ensure!(
            !files.is_empty(),
            "{dir:?} has no {kind} in subfolders; give each subject a folder of their own"
        );
        if files.len() < count {
            let loose = count - files.len();
            eprintln!("Skipping the {kind} of {dir:?} that are in no subject's folder: {loose}");
        }
        Ok(files)
    };

    let mut files = labelled(&args.dir, Part::Enrolled)?;
    if let Some(dir) = &args.test {
        files.extend(labelled(dir, Part::Test)?);
    }
    if let Some(dir) = &args.strangers {
        let found = list(dir)?;
        ensure!(!found.is_empty(), "{dir:?} has no {kind}");
        files.extend(found.into_iter().map(|file| (file, Part::Stranger)));
    }
    Ok(files)
}

fn resolve(dir: &Path) -> anyhow::Result<PathBuf> {
    (dir.canonicalize()).with_context(|| format!("cannot read {dir:?}"))
}

fn is_json(file: &Path) -> bool {
    (file.extension()).is_some_and(|it| it.eq_ignore_ascii_case("json"))
}

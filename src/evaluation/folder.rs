//! Finds labelled files in a folder laid out as `DIR/<subject>/<files>`.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use image::ImageFormat;
use walkdir::{DirEntry, WalkDir};

/// Hidden by their systems, though not by a dot. They hold thumbnails and deleted files.
const SYSTEM_FOLDERS: [&str; 6] = [
    "@eaDir",
    "#recycle",
    "$RECYCLE.BIN",
    "System Volume Information",
    "__MACOSX",
    "lost+found",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labelled {
    pub subject: String,
    /// At least one, sorted by name.
    pub files: Vec<PathBuf>,
}

/// The subjects of `dir` that have images, sorted by name. Hidden files and folders are left out.
pub fn labelled_images(dir: &Path) -> io::Result<Vec<Labelled>> {
    by_subject(dir, files(dir, is_image)?)
}

/// Groups the sorted `files` of `dir` by their first folder. Those in none are left out.
pub fn by_subject(dir: &Path, files: Vec<PathBuf>) -> io::Result<Vec<Labelled>> {
    let mut subjects: Vec<Labelled> = Vec::new();
    for file in files {
        let mut parts = file.strip_prefix(dir).into_iter().flatten();
        let (Some(folder), Some(_)) = (parts.next(), parts.next()) else {
            continue;
        };
        let subject = folder.to_str().ok_or_else(|| {
            let reason = format!("the folder name {folder:?} is not UTF-8; rename it");
            io::Error::new(io::ErrorKind::InvalidFilename, reason)
        })?;
        match subjects.last_mut().filter(|last| last.subject == subject) {
            Some(last) => last.files.push(file),
            None => subjects.push(Labelled {
                subject: subject.to_owned(),
                files: vec![file],
            }),
        }
    }
    Ok(subjects)
}

/// The wanted files at any depth under `dir`, sorted by path.
pub fn files(dir: &Path, wanted: fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
    let visible = |entry: &DirEntry| {
        let name = entry.file_name();
        !name.as_encoded_bytes().starts_with(b".") && !SYSTEM_FOLDERS.iter().any(|it| name == *it)
    };
    let walk = WalkDir::new(dir).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk
        .into_iter()
        .filter_entry(|it| it.depth() == 0 || visible(it))
    {
        let entry = entry?;
        if entry.file_type().is_file() && wanted(entry.path()) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Goes by the extension, so that a damaged image is reported rather than passed over, and by the
/// first bytes where there is none.
pub fn is_image(path: &Path) -> bool {
    let Some(extension) = path.extension() else {
        let mut start = [0; 16];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
        return read.is_ok() && image::guess_format(&start).is_ok();
    };
    let others = ["heic", "heif", "hif", "jpe"];
    ImageFormat::from_extension(extension).is_some()
        || others.iter().any(|it| extension.eq_ignore_ascii_case(it))
}

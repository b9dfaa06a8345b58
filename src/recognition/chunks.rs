//! The gallery's subjects in order of id, in chunks that snapshots share.
//!
//! A write copies one chunk's codes and a path of the tree above it, whatever the gallery's size.
//! The faces themselves are never copied.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use imbl::OrdMap;

use super::batch::{BATCH_FACES, ranges, runs};
use super::best::Best;
use super::fit::{Entry, Fit};
use super::parallel::halves;
use super::shortlist::{CodedProbe, Codes};
use super::subject::{Subject, SubjectId};

/// Subjects to replace, or with `None` to remove.
pub type Changes = BTreeMap<SubjectId, Option<Arc<Subject>>>;

#[derive(Clone, Default)]
pub struct Chunks {
    /// By the id of their first subject. None is empty.
    chunks: OrdMap<SubjectId, Arc<Chunk>>,
    pub faces: usize,
    pub subjects: usize,
}

struct Chunk {
    entries: Vec<Arc<Entry>>,
    /// Each entry's faces among the codes.
    ranges: Vec<Range<usize>>,
    codes: Codes,
}

/// An entry, and where its codes are.
type Row<'a> = (&'a Arc<Entry>, &'a Codes, Range<usize>);

impl Chunk {
    fn new((entries, codes): (Vec<Arc<Entry>>, Codes)) -> Self {
        Self {
            ranges: ranges(entries.iter().map(|entry| entry.subject.count())),
            entries,
            codes,
        }
    }

    fn from_rows(rows: &[Row]) -> Self {
        let entries = rows.iter().map(|row| Arc::clone(row.0)).collect();
        Self::new((
            entries,
            Codes::join(rows.iter().map(|row| (row.1, row.2.clone()))),
        ))
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.entries
            .iter()
            .zip(&self.ranges)
            .map(|(entry, range)| (entry, &self.codes, range.clone()))
    }

    fn faces(&self) -> usize {
        self.ranges.last().map_or(0, |range| range.end)
    }
}

impl Chunks {
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Arc<Entry>> {
        self.chunks.values().flat_map(|chunk| &chunk.entries)
    }

    pub fn get(&self, id: SubjectId) -> Option<&Arc<Entry>> {
        let entries = &self.chunks.get_prev(&id)?.1.entries;
        entries
            .binary_search_by_key(&id, |entry| entry.subject.id)
            .ok()
            .map(|index| &entries[index])
    }

    /// The same subjects, made ready for another fit.
    pub fn refitted(&self, fit: &Fit) -> Self {
        let subjects: Vec<_> = self
            .entries()
            .map(|entry| Arc::clone(&entry.subject))
            .collect();
        let mut chunks = Self::default();
        let runs: Vec<_> = runs(&subjects, |subject| subject.count()).collect();
        let prepare = |runs: &[&[Arc<Subject>]]| -> Vec<_> {
            runs.iter()
                .map(|run| Chunk::new(fit.prepare(run)))
                .collect()
        };
        for chunk in halves(&runs, prepare).into_iter().flatten() {
            chunks.insert(chunk);
        }
        chunks
    }

    pub fn apply(&mut self, mut changes: Changes, fit: &Fit) {
        // From the highest id down, so that each chunk's changes split off the end.
        while let Some((&last, _)) = changes.last_key_value() {
            let key = self.chunks.get_prev(&last).map(|(&key, _)| key);
            let own = changes.split_off(&key.unwrap_or(SubjectId::MIN));
            let old = key.and_then(|key| self.remove(key));
            let subjects: Vec<_> = own.values().flatten().cloned().collect();
            let new: Vec<_> = runs(&subjects, |it| it.count())
                .map(|run| Chunk::new(fit.prepare(run)))
                .collect();

            let kept = old.iter().flat_map(|chunk| chunk.rows());
            let mut rows: Vec<_> = kept
                .filter(|row| !own.contains_key(&row.0.subject.id))
                .collect();
            rows.extend(new.iter().flat_map(Chunk::rows));
            rows.sort_by_key(|row| row.0.subject.id);
            // Splitting only at twice the usual size keeps a full chunk from shedding slivers.
            if rows.iter().map(|row| row.2.len()).sum::<usize>() >= 2 * BATCH_FACES {
                runs(&rows, |row| row.2.len()).for_each(|run| self.insert(Chunk::from_rows(run)));
            } else if !rows.is_empty() {
                self.insert(Chunk::from_rows(&rows));
            }
        }
    }

    /// What turns these subjects into `target`'s.
    pub fn changes_to(&self, target: &Self) -> Changes {
        let mut changes = Changes::new();
        let mut own = self.entries().map(|entry| &entry.subject).peekable();
        for wanted in target.entries().map(|entry| &entry.subject) {
            if own
                .next_if(|subject| Arc::ptr_eq(subject, wanted))
                .is_some()
            {
                continue;
            }
            while let Some(gone) = own.next_if(|subject| subject.id < wanted.id) {
                changes.insert(gone.id, None);
            }
            let same_id = own.next_if(|subject| subject.id == wanted.id);
            if !same_id.is_some_and(|subject| Arc::ptr_eq(subject, wanted)) {
                changes.insert(wanted.id, Some(Arc::clone(wanted)));
            }
        }
        changes.extend(own.map(|gone| (gone.id, None)));
        changes
    }

    /// The `count` subjects with the faces nearest to a whitened probe, nearest first.
    pub fn nearest(&self, probe: &[f32], count: usize) -> Vec<&Entry> {
        let probe = CodedProbe::new(probe);
        let mut best = Best::new(count);
        let mut similarities = Vec::new();
        for chunk in self.chunks.values() {
            if !chunk.codes.scan(&probe, best.cutoff, &mut similarities) {
                continue;
            }
            let mut next = 0;
            while let Some(skipped) = similarities[next..].iter().position(|&it| it > best.cutoff) {
                let owner = chunk
                    .ranges
                    .partition_point(|range| range.end <= next + skipped);
                let own = &similarities[chunk.ranges[owner].clone()];
                best.offer(
                    own.iter().copied().fold(f32::MIN, f32::max),
                    &*chunk.entries[owner],
                );
                next = chunk.ranges[owner].end;
            }
        }
        best.finish().into_iter().map(|(_, entry)| entry).collect()
    }

    fn insert(&mut self, chunk: Chunk) {
        self.faces += chunk.faces();
        self.subjects += chunk.entries.len();
        self.chunks
            .insert(chunk.entries[0].subject.id, Arc::new(chunk));
    }

    fn remove(&mut self, key: SubjectId) -> Option<Arc<Chunk>> {
        let chunk = self.chunks.remove(&key)?;
        self.faces -= chunk.faces();
        self.subjects -= chunk.entries.len();
        Some(chunk)
    }
}

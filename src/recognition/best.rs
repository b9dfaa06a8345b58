//! The best few of many.

/// Keeps the items with the highest similarity, in time linear in the number offered. Of equals,
/// the first offered wins.
pub struct Best<T> {
    wanted: usize,
    items: Vec<(f32, T)>,
    /// An offer must beat this to matter.
    pub cutoff: f32,
}

impl<T> Best<T> {
    pub fn new(wanted: usize) -> Self {
        Self {
            wanted,
            items: Vec::new(),
            cutoff: f32::NEG_INFINITY,
        }
    }

    pub fn offer(&mut self, similarity: f32, item: T) {
        if similarity > self.cutoff {
            self.items.push((similarity, item));
            if self.items.len() / 2 >= self.wanted {
                self.prune();
                self.cutoff = self
                    .items
                    .last()
                    .map_or(f32::INFINITY, |(similarity, _)| *similarity);
            }
        }
    }

    fn prune(&mut self) {
        self.items.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.items.truncate(self.wanted);
    }

    /// Best first.
    pub fn finish(mut self) -> Vec<(f32, T)> {
        self.prune();
        self.items
    }
}

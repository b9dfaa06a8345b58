//! Training's one way to use a second core.
//!
//! Work is always split the same way, whatever the machine, so that replicas round alike. The new
//! thread inherits its parent's priority, so background work stays in the background.

use std::panic::resume_unwind;

/// Runs both at once.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let second = scope.spawn(second);
        let first = first();
        (first, second.join().unwrap_or_else(|it| resume_unwind(it)))
    })
}

/// What `work` makes of each half of `items`, or of all of them if they are too few to share.
pub fn halves<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return vec![work(items)];
    }
    let (first, second) = items.split_at(items.len() / 2);
    <[R; 2]>::from(both(|| work(first), || work(second))).into()
}

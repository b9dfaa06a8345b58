//! Memory is reserved before it is used, so that overload ends in a refusal and not in a kill.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytesize::ByteSize;

use super::Service;
use crate::error::{Code, Result};

pub(super) struct Budget {
    limit: usize,
    used: AtomicUsize,
}

/// A share of a budget, given back on drop.
pub struct Reservation {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Budget {
    pub fn new(limit: ByteSize) -> Arc<Self> {
        Arc::new(Self {
            limit: limit.0.try_into().unwrap_or(usize::MAX),
            used: AtomicUsize::new(0),
        })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= self.limit.saturating_sub(self.used())
    }

    pub fn reserve(self: &Arc<Self>, bytes: usize) -> Option<Reservation> {
        let mut reservation = self.nothing();
        reservation.grow(bytes, self.limit).then_some(reservation)
    }

    pub fn nothing(self: &Arc<Self>) -> Reservation {
        Reservation {
            budget: self.clone(),
            bytes: 0,
        }
    }
}

impl Reservation {
    /// Takes `bytes` more, unless the budget's use would then pass `ceiling`.
    fn grow(&mut self, bytes: usize, ceiling: usize) -> bool {
        let fits = |used: usize| used.checked_add(bytes).filter(|&total| total <= ceiling);
        let granted = self
            .budget
            .used
            .fetch_update(Relaxed, Relaxed, fits)
            .is_ok();
        if granted {
            self.bytes += bytes;
        }
        granted
    }

    /// Holds `bytes` in all, if the budget has room for that.
    pub(super) fn resize(&mut self, bytes: usize) -> bool {
        if bytes > self.bytes {
            return self.grow(bytes - self.bytes, self.budget.limit);
        }
        self.set(bytes);
        true
    }

    /// Records what is in use, whether or not it fits.
    pub(super) fn set(&mut self, bytes: usize) {
        self.budget.used.fetch_add(bytes, Relaxed);
        self.budget.used.fetch_sub(self.bytes, Relaxed);
        self.bytes = bytes;
    }

    /// Makes room for more of a request's body. Bodies get half of the budget at most, or
    /// they would leave nothing to decode them in.
    pub fn receive(&mut self, bytes: usize) -> Result<()> {
        let ceiling = self.budget.limit / 2;
        if self.bytes + bytes > ceiling {
            return Err(self.too_large("half"));
        }
        // Small requests get through while large images fill the budget.
        let small = self.bytes + bytes <= ceiling / 1024;
        let granted = self.grow(bytes, if small { self.budget.limit } else { ceiling });
        granted.then_some(()).ok_or_else(busy)
    }

    /// The same for a caller who has shown no key yet. Such bodies get a quarter of the budget
    /// at most, so that they cannot crowd out callers who have one.
    pub fn receive_from_anyone(&mut self, bytes: usize) -> Result<()> {
        let ceiling = self.budget.limit / 4;
        if self.bytes + bytes > ceiling {
            return Err(self.too_large("a quarter"));
        }
        self.grow(bytes, ceiling).then_some(()).ok_or_else(busy)
    }

    fn too_large(&self, share: &str) -> crate::error::Error {
        Code::RequestTooLarge.because(format!(
            "the request is over {share} of this server's request_memory of {}",
            ByteSize(self.budget.limit as u64)
        ))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.set(0);
    }
}

fn busy() -> crate::error::Error {
    Code::Overloaded.because("other requests are using all of request_memory; retry shortly")
}

impl Service {
    /// An empty reservation, to [`Reservation::receive`] a body into.
    pub fn body_reservation(&self) -> Reservation {
        self.request_memory.nothing()
    }

    /// Reserves what decoding a body or an image takes at its peak.
    pub fn reserve_to_decode(&self, bytes: usize) -> Result<Reservation> {
        let limit = self.request_memory.limit;
        if bytes > limit {
            return Err(Code::ImageTooLarge.because(format!(
                "decoding it takes {}, over this server's request_memory of {}; send a smaller image",
                ByteSize(bytes as u64),
                ByteSize(limit as u64)
            )));
        }
        self.request_memory.reserve(bytes).ok_or_else(busy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_reservation_frees_its_share() {
        let budget = Budget::new(ByteSize(100));
        let first = budget.reserve(70).unwrap();
        assert!(budget.reserve(31).is_none());
        assert_eq!(budget.used(), 70);
        drop(first);
        assert!(budget.reserve(100).is_some());
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn callers_without_a_key_leave_room_for_those_with_one() {
        let budget = Budget::new(ByteSize(100));
        let mut first = budget.nothing();
        first.receive_from_anyone(25).unwrap();
        assert!(budget.nothing().receive_from_anyone(1).is_err());
        budget.nothing().receive(25).unwrap();
    }

    #[test]
    fn bodies_leave_half_for_decoding() {
        let budget = Budget::new(ByteSize(100));
        let mut first = budget.nothing();
        first.receive(40).unwrap();
        assert_eq!(
            budget.nothing().receive(20).unwrap_err().code,
            Code::Overloaded
        );
        assert_eq!(first.receive(20).unwrap_err().code, Code::RequestTooLarge);
        assert!(budget.reserve(60).is_some());
    }
}

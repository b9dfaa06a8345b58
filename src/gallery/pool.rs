//! A fixed number of threads for heavy work, behind a bounded queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use tokio::sync::oneshot;

use crate::error::{Code, Error, Result};

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct Pool {
    jobs: flume::Sender<Job>,
    priority: Priority,
}

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Priority {
    Request,
    Background,
}

impl Pool {
    pub fn new(priority: Priority, threads: usize, queue: usize) -> std::io::Result<Self> {
        let (jobs, waiting) = flume::bounded::<Job>(queue);
        for _ in 0..threads {
            let waiting = waiting.clone();
            let thread = std::thread::Builder::new().name(<&str>::from(priority).into());
            thread.spawn(move || {
                if priority == Priority::Background {
                    lower_priority();
                }
                waiting.into_iter().for_each(|job| job());
            })?;
        }
        Ok(Self { jobs, priority })
    }

    pub fn queued(&self) -> usize {
        self.jobs.len()
    }

    /// Refuses at once if the queue is full.
    pub async fn try_run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, outcome) = self.prepare(work);
        self.jobs.try_send(job).map_err(|_| {
            Code::Overloaded.because("every worker is busy and the queue is full; retry shortly")
        })?;
        outcome.await
    }

    /// Waits for a place in the queue.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, outcome) = self.prepare(work);
        self.jobs.send_async(job).await.map_err(Error::internal)?;
        outcome.await
    }

    /// A job that does nothing if its caller has gone, and whose panic fails that caller alone.
    fn prepare<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> (Job, impl Future<Output = Result<T>>) {
        let (reply, outcome) = oneshot::channel();
        let (pool, queued) = (<&str>::from(self.priority), Instant::now());
        let job = move || {
            if reply.is_closed() {
                return metrics::counter!("facespan_jobs_dropped_total").increment(1);
            }
            metrics::histogram!("facespan_queue_seconds", "pool" => pool).record(queued.elapsed());
            if let Ok(result) = catch_unwind(AssertUnwindSafe(work)) {
                let _ = reply.send(result);
            }
        };
        let outcome = async {
            outcome
                .await
                .map_err(|_| Error::internal("a job panicked"))?
        };
        (Box::new(job), outcome)
    }
}

/// On Linux, niceness belongs to the thread. Elsewhere it would slow the whole process.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    // SAFETY: `nice` reads and writes no memory of ours.
    unsafe {
        libc::nice(10);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_job() {
        let pool = Pool::new(Priority::Request, 1, 1).unwrap();
        let failed = pool.run::<()>(|| panic!("a decoder's fault")).await;
        assert_eq!(failed.unwrap_err().code, Code::Internal);
        assert_eq!(pool.run(|| Ok(7)).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_full_queue_refuses_and_abandoned_jobs_do_not_run() {
        let pool = Pool::new(Priority::Request, 1, 1).unwrap();
        let (started, running) = flume::bounded(1);
        let (release, gate) = flume::bounded(1);
        let mut first = Box::pin(pool.try_run(move || {
            started.send(()).unwrap();
            gate.recv().map_err(Error::internal)
        }));
        assert!((&mut first).now_or_never().is_none());
        running.recv().unwrap();

        let ran = Arc::new(AtomicBool::new(false));
        let witness = ran.clone();
        let abandoned = pool.try_run(move || Ok(witness.swap(true, Ordering::SeqCst)));
        assert!(abandoned.now_or_never().is_none());
        assert_eq!(
            pool.try_run(|| Ok(())).await.unwrap_err().code,
            Code::Overloaded
        );

        release.send(()).unwrap();
        first.await.unwrap();
        pool.run(|| Ok(())).await.unwrap();
        assert!(!ran.load(Ordering::SeqCst));
    }
}

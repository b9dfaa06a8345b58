use std::time::Instant;

/// Does `work`, and records how long that stage took.
pub fn timed<T>(stage: &'static str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    metrics::histogram!("facespan_stage_seconds", "stage" => stage).record(start.elapsed());
    result
}

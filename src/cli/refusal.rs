//! Why a server, or the disk, turned a call down.

use std::time::Duration;
use std::{fmt, io};

use reqwest::{Response, StatusCode, header};
use serde::{Deserialize, Serialize};

use super::terminal::plain;

const UNREADABLE: &str = "unreadable";

#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub struct Refusal {
    pub code: String,
    detail: String,
    #[serde(skip)]
    status: StatusCode,
    #[serde(skip)]
    retry_after: Option<Duration>,
}

impl Refusal {
    pub async fn read(response: Response) -> Self {
        let status = response.status();
        let seconds = response.headers().get(header::RETRY_AFTER);
        let seconds = seconds.and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
        let Self { code, detail, .. } = response.json().await.unwrap_or_else(|_| {
            let detail = format!("the answer was {status}, and not facespan's; check --url");
            Self::new("foreign_answer", detail)
        });
        Self {
            code,
            detail,
            status,
            retry_after: seconds.map(|seconds| Duration::from_secs(seconds.max(1))),
        }
    }

    pub fn new(code: &str, detail: impl ToString) -> Self {
        Self {
            code: code.into(),
            detail: detail.to_string(),
            status: StatusCode::BAD_REQUEST,
            retry_after: None,
        }
    }

    /// Missing models take an operator, not patience.
    pub fn retry_after(&self) -> Option<Duration> {
        (self.retry_after).filter(|_| self.code != "models_unavailable")
    }

    /// The refusal of one file among many. A fault that the next file would meet too stays an error.
    pub fn of_file(error: anyhow::Error) -> anyhow::Result<Self> {
        let refusal: Self = error.downcast()?;
        let is_general = matches!(&*refusal.code, "pipeline_conflict" | "invalid_query");
        match refusal.status.as_u16() {
            400 | 408 | 409 | 413 | 415 | 422 | 500 if !is_general => Ok(refusal),
            _ => Err(refusal.into()),
        }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::new(UNREADABLE, format!("cannot read the file: {error}"))
    }
}

/// The server's advice is about HTTP, so the flag that does the same follows it.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = match &*self.code {
            "unauthorized" => " (--api-key)",
            "gallery_not_found" => " (--gallery)",
            "gallery_not_empty" => " (--mode)",
            "several_faces" => " (--face)",
            "duplicate_face" => " (--force)",
            _ => "",
        };
        write!(f, "{}{flag}", plain(&self.detail))
    }
}

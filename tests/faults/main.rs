//! The server under crashes, a full disk and too much load. Linux shows its memory and limits.

#![cfg(target_os = "linux")]

mod crashes;
mod disk;
#[path = "../support/faces.rs"]
mod faces;
mod memory;
mod overload;
#[path = "../support/server.rs"]
mod server;
#[path = "../support/vectors.rs"]
mod vectors;

use std::io::Cursor;

use image::imageops::{FilterType, resize};
use image::{ImageFormat, RgbImage};

use self::server::Server;

const IDENTIFY: &str = "/v1/galleries/staff/identify";

fn encoded(image: &RgbImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn ada_at(width: u32, height: u32) -> RgbImage {
    resize(&faces::face(1, 9), width, height, FilterType::Nearest)
}

async fn enrol_ada(server: &Server) {
    let path = "/v1/galleries/staff/subjects/Ada/faces?pipeline=crop";
    server.api.post(path, faces::png(1, 0)).await.expect(201);
}

/// The value of one series in `/metrics`, or 0 before it has one.
async fn metric(server: &Server, series: &str) -> f64 {
    let text = server.api.get("/metrics").await.text();
    let value = text.lines().find_map(|line| line.strip_prefix(series));
    value.map_or(0.0, |value| value.trim().parse().unwrap())
}

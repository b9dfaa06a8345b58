//! What is reserved from a file's header covers what reading it takes.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use facespan::{
    pipeline::{FaceChoice, Input},
    vision::ImageFile,
};

use crate::{
    files::{self, drawing},
    scenes::{self, extractor},
};

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<[isize; 2]> = const { Cell::new([0; 2]) };
}

/// Counts a reallocation as both blocks, as the server's allocator would hold them.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let [held, most] = HELD.get();
    HELD.set([held + change, most.max(held + change)]);
}

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }
}

/// The result of `work`, and the most bytes that it held at once.
pub fn peak<T>(work: impl FnOnce() -> T) -> (T, usize) {
    HELD.set([0; 2]);
    (work(), HELD.get()[1] as usize)
}

#[test]
fn decoding_stays_within_its_reservation_and_uses_a_fair_part() {
    for (kind, file) in files::all(&drawing(1400, 1000)) {
        let file = ImageFile::open(&file, 120).unwrap();
        for detail in [1.0, 0.5] {
            let (reserved, (_, used)) = (
                file.peak_memory(detail),
                peak(|| file.upright(detail).unwrap()),
            );
            assert!(
                ((reserved - (4 << 20)) / 5..=reserved).contains(&used),
                "{kind} at {detail} used {used} of {reserved}"
            );
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn enrolling_a_photo_stays_within_its_reservation() {
    for (size, face) in [
        ([250, 250], 100),
        ([1200, 1200], 300),
        ([4000, 3000], 80),
        ([6000, 6000], 900),
    ] {
        let scene = scenes::scene(size, face).image;
        for file in [
            files::jpeg(&scene),
            files::encoder(&scene).progressive(true).encode().unwrap(),
        ] {
            let (extractor, input) = (extractor(), Input::Image(file.into()));
            let reserved = extractor.peak_memory(&input).unwrap();
            let (_, used) = peak(|| extractor.enrol(&input, FaceChoice::Central).unwrap());
            assert!(used <= reserved, "{size:?} used {used} of {reserved}");
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn sixty_four_of_the_largest_photos_at_once_take_under_two_gigabytes() {
    use crate::server::{Server, asset};

    let blank = image::RgbImage::new(12_000, 10_000);
    let photos = [
        files::encoder(&blank).progressive(true).encode().unwrap(),
        files::jpeg(&blank),
        files::written(
            image::RgbaImage::new(12_000, 10_000),
            image::ImageFormat::Png,
        ),
    ];
    let server = Server::with(&[
        ("models_dir", asset("models").to_str().unwrap()),
        ("workers", "2"),
    ])
    .await;
    let calls = photos
        .iter()
        .cycle()
        .take(64)
        .map(|photo| server.api.post("/v1/detect", photo.clone()));
    let replies = futures_util::future::join_all(calls).await;
    assert!(
        replies
            .iter()
            .all(|reply| matches!(reply.status, 200 | 503))
    );
    for photo in photos {
        server.api.post("/v1/detect", photo).await.expect(200);
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let peak = status
        .split_once("VmHWM:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap();
    assert!(
        peak.parse::<u64>().unwrap() * 1024 < 2_000_000_000,
        "{peak} kB"
    );
}

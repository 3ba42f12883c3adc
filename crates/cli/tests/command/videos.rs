//! Sequences that go to ffmpeg.

use std::fs;
use std::process::Command;

use crate::sandbox::{RED_ON_BLUE, Sandbox};

const RENDER: &str = "render square.gltf --spp=2";

/// The colour in the middle of each frame of a video of 48×32 pixels.
fn centres(sandbox: &Sandbox, name: &str) -> Vec<[u8; 4]> {
    // ffmpeg's own decoder for VP9 drops the alpha.
    let decoder = ["-c:v", "libvpx-vp9"].into_iter().filter(|_| name.ends_with(".webm"));
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(decoder).arg("-i").arg(sandbox.path(name)).args(["-f", "rawvideo", "-pix_fmt", "rgba", "-"]);
    let decoded = ffmpeg.output().unwrap();
    assert!(decoded.status.success(), "{}", String::from_utf8_lossy(&decoded.stderr));
    decoded.stdout.as_chunks().0.chunks(48 * 32).map(|frame| frame[16 * 48 + 24]).collect()
}

#[test]
fn a_video_plays_with_its_colours_and_its_alpha() {
    let sandbox = Sandbox::new();
    sandbox.add_animations();
    let film = format!("{RENDER} {RED_ON_BLUE} --size=47x31 --frames=3 --fps=1");
    sandbox.run(&format!("{film} -o film.mp4"), 0);
    let (frames, wanted) = (centres(&sandbox, "film.mp4"), [[255, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255]]);
    let errors = frames.as_flattened().iter().zip(wanted.as_flattened()).map(|(got, &wanted)| got.abs_diff(wanted));
    assert!(frames.len() == 3 && errors.max() < Some(12), "{frames:?}");

    sandbox.run(&format!("{film} --transparent -o film.webm"), 0);
    let frames = centres(&sandbox, "film.webm");
    assert!(matches!(frames[..], [[244..=255, _, _, 244..=255], _, [_, _, _, 0..12]]), "{frames:?}");
    assert_eq!(sandbox.outputs().len(), 3, "{:?}", sandbox.outputs());
}

#[cfg(unix)]
#[test]
fn an_interrupted_video_plays_and_leaves_the_earlier_one() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("film.mp4"), "earlier").unwrap();
    let mut command = sandbox.command(&format!("{RENDER} {RED_ON_BLUE} --size=48x32 --frames=100000 -o film.mp4"));
    let mut sunlit = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    while !sandbox.path("film-unfinished.mp4").exists() && sunlit.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert_eq!(sunlit.try_wait().unwrap(), None);
    // SAFETY: the process is this test's child, and has not been waited for.
    assert_eq!(unsafe { libc::kill(sunlit.id() as libc::pid_t, libc::SIGINT) }, 0);
    let message = String::from_utf8(sunlit.wait_with_output().unwrap().stderr).unwrap();
    let frames = centres(&sandbox, "film-unfinished.mp4").len();
    assert!(message.contains(&format!("after {frames} of")) && message.contains("film-unfinished.mp4"), "{message}");
    assert_eq!((fs::read(sandbox.path("film.mp4")).unwrap(), sandbox.outputs().len()), (b"earlier".into(), 2));
}

#[cfg(unix)]
#[test]
fn what_ffmpeg_got_before_failing_is_kept() {
    use std::os::unix::fs::PermissionsExt;

    // It stores its input as it is, up to `$ROOM` bytes, and fails if that is little.
    const FFMPEG: &str = r#"#!/bin/sh
        PATH=/usr/bin:/bin
        for word; do [ "$last" = -i ] && from=$word; last=$word; done
        case $from in
            pipe:0) head -c "$ROOM" >"${last#file:}"; [ "$ROOM" -gt 9999 ] || { echo full >&2; exit 1; } ;;
            file:*) cat "${from#file:}" >"${last#file:}" ;;
        esac"#;
    let sandbox = Sandbox::new();
    sandbox.add_animations();
    let film = |room: usize| {
        let mut command =
            sandbox.command(&format!("{RENDER} {RED_ON_BLUE} --size=24x16 --frames=3 --fps=1 -o film.mp4"));
        let output = command.env("PATH", sandbox.path("tools")).env("ROOM", room.to_string()).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(matches!(film(0), (Some(1), message) if message.contains("needs `ffmpeg`")));

    fs::create_dir(sandbox.path("tools")).unwrap();
    fs::write(sandbox.path("tools/ffmpeg"), FFMPEG).unwrap();
    fs::set_permissions(sandbox.path("tools/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(film(10_000), (Some(0), String::new()));
    let (frames, frame_bytes) = (fs::read(sandbox.path("film.mp4")).unwrap(), 24 * 16 * 4);
    let centres: Vec<&[u8]> = frames.chunks(frame_bytes).map(|frame| &frame[4 * (8 * 24 + 12)..][..3]).collect();
    assert_eq!(centres, [[255, 0, 0], [255, 0, 0], [0, 0, 255]]);

    assert!(
        matches!(film(frame_bytes), (Some(1), message) if message.contains("full") && message.contains("unfinished"))
    );
    assert_eq!(fs::read(sandbox.path("film-unfinished.mp4")).unwrap(), frames[..frame_bytes]);
    assert_eq!((fs::read(sandbox.path("film.mp4")).unwrap(), sandbox.outputs().len()), (frames, 4));
}

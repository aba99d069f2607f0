use std::time::Duration;

use geoswarm::tiles::{Imagery, TileId};

use super::png;
use super::server::{KEY, TileServer, reply};

fn tile(x: u32) -> TileId {
    TileId { z: 8, x, y: 0 }
}

fn red() -> Vec<u8> {
    png(8, |_, _| [255, 0, 0, 255])
}

#[test]
fn a_slow_server_gets_two_connections_and_our_name() {
    let server = TileServer::start(|_| {
        std::thread::sleep(Duration::from_millis(40));
        reply("200 OK", &red())
    });
    let imagery = Imagery::open(&server.source()).unwrap();
    assert!(server.requests().is_empty());
    std::thread::scope(|scope| {
        for x in 0..12 {
            let imagery = &imagery;
            scope.spawn(move || assert_eq!(imagery.tile(tile(x / 2)).unwrap().unwrap()[(0, 0)].0, [255, 0, 0, 255]));
        }
    });
    assert!(server.most_at_once() <= 2);
    assert_eq!(server.requests().len(), 6);
    assert!(server.requests().iter().all(|r| r.head.contains("user-agent: geoswarm/") && !r.head.contains("no-cache")));
}

#[test]
fn cache_headers_decide_what_is_asked_again() {
    let server = TileServer::start(|request| match request.id.x {
        _ if request.head.contains("if-none-match: \"v1\"") => {
            reply("304 Not Modified\r\nCache-Control: max-age=99", b"")
        }
        0 => reply("200 OK", &red()),
        1 => reply("200 OK\r\nCache-Control: public, max-age=99", &red()),
        2 => reply("200 OK\r\nCache-Control: max-age=0\r\nETag: \"v1\"", &red()),
        3 => reply("200 OK\r\nCache-Control: no-store", &red()),
        _ => reply("200 OK\r\nExpires: Thu, 01 Jan 2015 00:00:00 GMT", &red()),
    });
    for _run in 0..3 {
        let imagery = Imagery::open(&server.source()).unwrap();
        assert!((0..5).all(|x| imagery.tile(tile(x)).unwrap().is_some()));
    }
    let asked = [0, 1, 2, 3, 4].map(|x| server.requests().iter().filter(|request| request.id.x == x).count());
    assert_eq!(asked, [1, 1, 2, 3, 3]);
}

#[test]
fn the_disk_cache_is_bounded_and_holds_no_key() {
    let server = TileServer::start(|_| reply("200 OK", &red()));
    let imagery = Imagery::open(&server.source().cached_in(server.cache.path(), 3000)).unwrap();
    for x in 0..60 {
        imagery.tile(tile(x)).unwrap();
        let files: Vec<_> = server.cache.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!((1..=3000).contains(&files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>()));
        let stored = |file| format!("{file:?}{}", String::from_utf8_lossy(&std::fs::read(file).unwrap()));
        assert!(!files.iter().any(|file| stored(file).contains(KEY)));
    }
}

#[test]
fn bad_answers_are_named_without_the_key_and_not_cached() {
    let server = TileServer::start(|request| match request.id.x {
        0 => reply("404 Not Found", b"no"),
        1 => reply("200 OK", format!("<html>{KEY}</html>").as_bytes()),
        2 => reply("200 OK", &red()[..40]),
        3 => reply("401 Unauthorized", KEY.as_bytes()),
        4 => reply("200 OK", &png(1025, |_, _| [0; 4])),
        _ => b"\x00\xffnot HTTP\r\n\r\n".to_vec(),
    });
    let imagery = Imagery::open(&server.source()).unwrap();
    assert_eq!(imagery.tile(tile(0)), Ok(None));
    for (x, cause) in [(1, "not a PNG"), (2, "damaged"), (3, "401"), (4, "1024 pixels"), (5, "connection failed")] {
        let error = imagery.tile(tile(x)).unwrap_err();
        assert!(error.to_string().starts_with(&format!("127.0.0.1: tile 8/{x}/0: ")), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
        assert!(!format!("{error:?} {imagery:?} {:?} {:?}", imagery.credit(), server.source()).contains(KEY));
    }
    assert_eq!(server.cache.path().read_dir().unwrap().count(), 0);
}

#[test]
fn too_many_requests_pauses_for_as_long_as_the_server_asks() {
    let server = TileServer::start(|request| match request.number {
        0 => reply("429 Too Many Requests\r\nRetry-After: 1", b""),
        1 => reply("200 OK", &red()),
        _ => reply("429 Too Many Requests\r\nRetry-After: 3600", b""),
    });
    let imagery = Imagery::open(&server.source()).unwrap();
    assert!(imagery.tile(tile(0)).unwrap().is_some());
    assert!((1..9).all(|x| imagery.tile(tile(x)).unwrap_err().to_string().contains("429")));
    let requests = server.requests();
    assert!(requests[1].at - requests[0].at >= Duration::from_secs(1));
    assert_eq!(requests.len(), 3);
}

#[test]
fn a_stale_tile_serves_when_the_server_has_died() {
    let server = TileServer::start(|request| match request.number {
        0 => reply("200 OK\r\nCache-Control: max-age=0", &red()),
        _ => Vec::new(),
    });
    for _run in 0..2 {
        assert!(Imagery::open(&server.source()).unwrap().tile(tile(0)).unwrap().is_some());
    }
    assert!(server.requests().len() > 1);
}

#[test]
fn a_304_leaves_the_stored_lifetime_in_force() {
    let server = TileServer::start(|request| match request.id.x {
        _ if request.head.contains("if-none-match") => reply("304 Not Modified", b""),
        0 => reply("200 OK\r\nCache-Control: max-age=0\r\nETag: \"v1\"", &red()),
        1 => reply("200 OK\r\nCache-Control: no-cache\r\nETag: \"v1\"", &red()),
        2 => reply("200 OK\r\nExpires: Thu, 01 Jan 2015 00:00:00 GMT\r\nETag: \"v1\"", &red()),
        _ => reply("200 OK\r\nCache-Control: max-age=99\r\nAge: 99\r\nETag: \"v1\"", &red()),
    });
    for _run in 0..4 {
        let imagery = Imagery::open(&server.source()).unwrap();
        assert!((0..4).all(|x| imagery.tile(tile(x)).unwrap().is_some()));
    }
    let asked = [0, 1, 2, 3].map(|x| server.requests().iter().filter(|request| request.id.x == x).count());
    assert_eq!(asked, [4, 4, 4, 2]);
}

#[test]
fn a_server_that_forbids_or_fails_is_soon_left_alone() {
    std::thread::scope(|scope| {
        for status in ["403 Forbidden", "500 Internal Server Error", "502 Bad Gateway"] {
            scope.spawn(move || {
                let server = TileServer::start(move |_| reply(status, b""));
                let imagery = Imagery::open(&server.source()).unwrap();
                assert!((0..40).all(|x| imagery.tile(tile(x)).unwrap_err().to_string().contains(status)));
                let asked: Vec<_> = server.requests().iter().map(|request| request.id.x).collect();
                assert_eq!(asked, if status.starts_with('4') { [0, 1, 2, 3, 4, 5] } else { [0, 0, 0, 1, 1, 1] });
            });
        }
    });
}

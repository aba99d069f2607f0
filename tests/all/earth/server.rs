//! A tile server on the loopback interface that behaves as a test tells it to.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use geoswarm::tiles::{TileId, TileSource};

pub const KEY: &str = "s3cr3t";

#[derive(Clone)]
pub struct Request {
    pub id: TileId,
    /// In lower case.
    pub head: String,
    pub at: Instant,
    /// How many requests came before it.
    pub number: usize,
}

#[derive(Default)]
struct State {
    requests: Mutex<Vec<Request>>,
    busy: AtomicUsize,
    most_busy: AtomicUsize,
    stopped: AtomicBool,
}

pub struct TileServer {
    address: SocketAddr,
    state: Arc<State>,
    pub cache: tempfile::TempDir,
}

/// The bytes of a response. `head` is the status and any further header lines.
pub fn reply(head: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

impl TileServer {
    /// An empty answer hangs up, as a server that has died does.
    pub fn start(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            state: Arc::default(),
            cache: tempfile::tempdir().unwrap(),
        };
        let state = server.state.clone();
        std::thread::spawn(move || {
            std::thread::scope(|scope| {
                for stream in listener.incoming().flatten().take_while(|_| !state.stopped.load(SeqCst)) {
                    scope.spawn(|| serve(stream, &state, &answer));
                }
            });
        });
        server
    }

    pub fn source(&self) -> TileSource {
        let template = format!("http://{}/{{z}}/{{x}}/{{y}}.png?key={KEY}", self.address);
        template.parse::<TileSource>().unwrap().cached_in(self.cache.path(), 1 << 30)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().unwrap().clone()
    }

    pub fn most_at_once(&self) -> usize {
        self.state.most_busy.load(SeqCst)
    }
}

fn serve(mut stream: TcpStream, state: &State, answer: &impl Fn(&Request) -> Vec<u8>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let numbers: Vec<u32> = head.split(['/', '.']).skip(1).map_while(|part| part.parse().ok()).collect();
    let [z, x, y] = numbers[..] else { return };
    let mut requests = state.requests.lock().unwrap();
    let request = Request { id: TileId { z: z as u8, x, y }, head, at: Instant::now(), number: requests.len() };
    requests.push(request.clone());
    drop(requests);
    state.most_busy.fetch_max(state.busy.fetch_add(1, SeqCst) + 1, SeqCst);
    let bytes = answer(&request);
    state.busy.fetch_sub(1, SeqCst);
    stream.write_all(&bytes).ok();
}

impl Drop for TileServer {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        TcpStream::connect(self.address).ok();
    }
}

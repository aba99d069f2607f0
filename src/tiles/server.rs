//! Tiles over HTTP, by the rules of OpenStreetMap's tile usage policy, which suit every provider.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use http::{HeaderMap, StatusCode};
use image::RgbaImage;
use jiff::{SignedDuration, Timestamp};
use ureq::tls::TlsConfig;

use super::TileId;
use super::disk_cache::{DiskCache, Freshness};
use super::raster::{MAX_TILE_BYTES, decode};
use super::source::{TileSource, UrlTemplate};
use super::store::{Failure, Store};
use super::workers::CONNECTIONS;
use crate::job::lock;

const USER_AGENT: &str = concat!("geoswarm/", env!("CARGO_PKG_VERSION"), " (drone swarm viewer)");
/// For responses that do not say how long they stay fresh.
const DEFAULT_LIFETIME_S: i64 = 7 * 86_400;
const TIMEOUT: Duration = Duration::from_secs(15);
const ATTEMPTS: usize = 3;
/// During a longer pause than this, tiles fail at once, so that nobody waits on a dead server.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// Pauses after the first, second and further failures in a row.
const BACK_OFF_MS: [u64; 6] = [100, 200, 400, 800, 1_600, 30_000];

pub(super) struct Server {
    template: UrlTemplate,
    agent: ureq::Agent,
    cache: Option<DiskCache>,
    gate: Mutex<Gate>,
    gate_changed: Condvar,
}

struct Gate {
    open_connections: usize,
    failures_in_a_row: usize,
    paused_until: Instant,
    pause_cause: String,
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Server {
    pub fn new(template: UrlTemplate, source: &TileSource) -> Self {
        let folder = source.cache_folder.clone().or_else(|| Some(dirs::cache_dir()?.join("geoswarm").join("tiles")));
        let cache = folder.map(|folder| DiskCache::new(folder, source.cache_bytes));
        // ring lacks only post-quantum key exchange, and builds in a fraction of the time of aws-lc.
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let agent = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .user_agent(USER_AGENT)
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT))
            .build()
            .new_agent();
        let gate = Gate {
            open_connections: 0,
            failures_in_a_row: 0,
            paused_until: Instant::now(),
            pause_cause: String::new(),
        };
        Self { template, agent, cache, gate: Mutex::new(gate), gate_changed: Condvar::new() }
    }

    fn download(&self, url: &str, stale: Option<(Freshness, Vec<u8>)>) -> Result<Option<RgbaImage>, String> {
        let attempt = || self.request_in_turn(url, stale.as_ref().map(|(freshness, _)| freshness));
        let Answer { status, headers, body } = (1..ATTEMPTS).fold(attempt(), |last, _| last.or_else(|_| attempt()))?;
        let (old, body) = match (status, stale) {
            (StatusCode::NOT_FOUND | StatusCode::NO_CONTENT, _) => return Ok(None),
            (StatusCode::NOT_MODIFIED, Some((old, body))) => (Some(old), body),
            (StatusCode::OK, _) => (None, body),
            _ => return Err(format!("the server answered {status}")),
        };
        let image = decode(&body)?;
        if let (Some(cache), Some(freshness)) = (&self.cache, freshness(&headers, old.unwrap_or_default())) {
            cache.put(url, &freshness, &body);
        }
        Ok(Some(image))
    }

    /// Waits for a free connection and for any pause to end. A failure pauses every request.
    fn request_in_turn(&self, url: &str, stale: Option<&Freshness>) -> Result<Answer, String> {
        let mut gate = lock(&self.gate);
        loop {
            let pause = gate.paused_until.saturating_duration_since(Instant::now());
            if pause > LONGEST_WAIT {
                return Err(gate.pause_cause.clone());
            } else if pause.is_zero() && gate.open_connections < CONNECTIONS {
                break;
            }
            let patience = if pause.is_zero() { TIMEOUT } else { pause };
            gate = self.gate_changed.wait_timeout(gate, patience).unwrap_or_else(PoisonError::into_inner).0;
        }
        gate.open_connections += 1;
        drop(gate);

        let answer = self.request(url, stale);
        let mut gate = lock(&self.gate);
        gate.open_connections -= 1;
        self.gate_changed.notify_all();
        let (cause, asked_pause, weight) = match &answer {
            Ok(Answer { status, headers, .. }) if is_refusal(*status) => {
                (format!("the server answered {status}"), retry_after(*status, headers), 1)
            }
            Ok(_) => {
                gate.failures_in_a_row = 0;
                return answer.map_err(|error| without_url(&error));
            }
            Err(ureq::Error::BodyExceedsLimit(_)) => {
                return Err(format!("it is larger than {} MB", MAX_TILE_BYTES >> 20));
            }
            Err(ureq::Error::Timeout(_)) => (format!("no answer in {} s", TIMEOUT.as_secs()), Duration::ZERO, 3),
            Err(error) => (without_url(error), Duration::ZERO, 1),
        };
        gate.failures_in_a_row = (gate.failures_in_a_row + weight).min(BACK_OFF_MS.len());
        let pause = Duration::from_millis(BACK_OFF_MS[gate.failures_in_a_row - 1]).max(asked_pause);
        gate.paused_until = gate.paused_until.max(Instant::now() + pause);
        gate.pause_cause.clone_from(&cause);
        // A forbidden request is not repeated (RFC 9110, section 15.5.4).
        answer.ok().filter(|answer| answer.status == StatusCode::FORBIDDEN).ok_or(cause)
    }

    fn request(&self, url: &str, stale: Option<&Freshness>) -> Result<Answer, ureq::Error> {
        let mut request = self.agent.get(url);
        if let Some(etag) = stale.and_then(|stale| stale.etag.as_ref()) {
            request = request.header("if-none-match", etag);
        } else if let Some(date) = stale.and_then(|stale| stale.last_modified.as_ref()) {
            request = request.header("if-modified-since", date);
        }
        let (head, body) = request.call()?.into_parts();
        let body = body.into_with_config().limit(MAX_TILE_BYTES).read_to_vec()?;
        Ok(Answer { status: head.status, headers: head.headers, body })
    }
}

impl Store for Server {
    fn read(&self, id: TileId) -> Result<Option<RgbaImage>, Failure> {
        let url = self.template.url(id);
        let cached = self.cache.as_ref().and_then(|cache| cache.get(&url));
        match cached.and_then(|(freshness, body)| Some((decode(&body).ok()?, freshness, body))) {
            None => Ok(self.download(&url, None)?),
            Some((image, freshness, _)) if Timestamp::now() < freshness.expires => Ok(Some(image)),
            // In the field there is often no network, and an old map is better than none.
            Some((image, freshness, body)) => self.download(&url, Some((freshness, body))).or(Ok(Some(image))),
        }
    }
}

/// Some of ureq's messages quote the URL, so only those known not to are passed on.
fn without_url(error: &ureq::Error) -> String {
    match error {
        ureq::Error::Io(error) => format!("the connection failed: {error}"),
        ureq::Error::HostNotFound | ureq::Error::TooManyRedirects | ureq::Error::Rustls(_) => error.to_string(),
        _ => "the connection failed".to_owned(),
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn seconds_until(date: &str) -> Option<i64> {
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
    Some(date.as_second() - Timestamp::now().as_second())
}

/// Whether an answer is about the server or about us, and so would be the same for other tiles.
fn is_refusal(status: StatusCode) -> bool {
    status.is_server_error() || [StatusCode::FORBIDDEN, StatusCode::TOO_MANY_REQUESTS].contains(&status)
}

fn retry_after(status: StatusCode, headers: &HeaderMap) -> Duration {
    let seconds = header(headers, "retry-after").and_then(|value| value.parse().ok().or_else(|| seconds_until(value)));
    let is_busy = [StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE].contains(&status);
    Duration::from_secs(seconds.unwrap_or(is_busy.into()).clamp(0, 86_400) as u64)
}

/// What to store with a response; `None` if it must not be stored. Each header that a 304 leaves out stays as it is in
/// `stored` (RFC 9111, section 3.2).
fn freshness(headers: &HeaderMap, stored: Freshness) -> Option<Freshness> {
    let newest = |name, stored| {
        let lines: Vec<_> = headers.get_all(name).iter().filter_map(|line| line.to_str().ok()).collect();
        if lines.is_empty() { stored } else { Some(lines.join(",")) }
    };
    let cache_control = newest("cache-control", stored.cache_control);
    let expires_header = newest("expires", stored.expires_header);
    Some(Freshness {
        expires: expiry(cache_control.as_deref(), expires_header.as_deref(), header(headers, "age"))?,
        cache_control,
        expires_header,
        etag: newest("etag", stored.etag),
        last_modified: newest("last-modified", stored.last_modified),
    })
}

/// When a response with these headers goes stale; `None` if it must not be stored.
fn expiry(cache_control: Option<&str>, expires: Option<&str>, age: Option<&str>) -> Option<Timestamp> {
    let control = cache_control.unwrap_or_default().to_ascii_lowercase();
    let directive = |name| control.split(',').find_map(|directive| directive.trim().strip_prefix(name));
    let seconds = |text: Option<&str>| text?.parse::<u32>().ok().map(i64::from);
    let lifetime_s = if directive("no-store").is_some() {
        return None;
    } else if directive("no-cache").is_some() {
        0
    } else if let Some(max_age) = seconds(directive("max-age=")) {
        max_age - seconds(age).unwrap_or(0)
    } else {
        expires.map_or(DEFAULT_LIFETIME_S, |date| seconds_until(date).unwrap_or(0))
    };
    Timestamp::now().checked_add(SignedDuration::from_secs(lifetime_s)).ok()
}

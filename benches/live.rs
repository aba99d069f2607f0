//! The receiving end of benches/peers/live/soak.py: polls a fleet at 60 Hz, as a window would.
//!
//! It takes the number of ports and, optionally, a file to record to. It prints the loopback ports that it was
//! given, receives until its standard input closes, and prints what it saw.

use std::time::{Duration, Instant};

use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::live::{Fleet, LiveOptions};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let Some(Ok(port_count)) = arguments.next().map(|count| count.parse()) else {
        eprintln!("run this through benches/peers/live/soak.py");
        return Ok(());
    };
    let site = SiteFrame::new(Geodetic::new(47.0, 8.0, 500.0)?);
    let options = LiveOptions {
        listen: vec!["0".parse()?; port_count],
        record: arguments.next().map(Into::into),
        ..Default::default()
    };
    let mut fleet = Fleet::start(options, &site)?;
    println!("{}", json!(fleet.addresses().iter().map(|address| address.port()).collect::<Vec<_>>()));

    let input = std::thread::spawn(|| std::io::stdin().lines().count());
    let (mut poll_ms, mut pairs_ms) = (Vec::new(), Vec::new());
    let milliseconds = |since: Instant| since.elapsed().as_secs_f32() * 1e3;
    while !input.is_finished() {
        let start = Instant::now();
        fleet.poll(&site);
        poll_ms.push(milliseconds(start));
        let polled = Instant::now();
        std::hint::black_box(fleet.close_pairs(3.0));
        pairs_ms.push(milliseconds(polled));
        std::thread::sleep((Duration::from_secs(1) / 60).saturating_sub(start.elapsed()));
    }
    fleet.stop()?;
    fleet.poll(&site);
    let median = |mut times: Vec<f32>| {
        times.sort_by(f32::total_cmp);
        times.get(times.len() / 2).copied()
    };
    let counters = fleet.counters();
    let report = json!({
        "vehicles": fleet.drones().len(),
        "updates": counters.updates,
        "garbage": counters.garbage,
        "poll_ms": median(poll_ms),
        "close_pairs_ms": median(pairs_ms),
    });
    println!("{report}");
    Ok(())
}

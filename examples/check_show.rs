//! Opens a show or log, checks it, and says how long each took: `cargo run --release --example check_show FILE`.

use std::path::PathBuf;
use std::time::Instant;

use geoswarm::job::Progress;
use geoswarm::{formats, safety};

fn main() -> anyhow::Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (progress, start) = (Progress::default(), Instant::now());
    let loaded = formats::open(&paths, &Default::default(), &progress)?;
    let opened = Instant::now();
    let report = safety::check(&loaded.value, &safety::Options::default(), &progress)?;
    let checked = Instant::now();

    loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    println!("{report}");
    println!("Opened in {:.3} s, checked in {:.3} s", (opened - start).as_secs_f64(), (checked - opened).as_secs_f64());
    Ok(())
}

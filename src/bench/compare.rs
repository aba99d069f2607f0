//! Timing several ways of drawing the same picture against each other.

use std::time::Instant;

use serde::Serialize;

use super::{BenchError, Workload, ms_since, quantile};
use crate::gpu::Gpu;
use crate::job::Progress;
use crate::render::{Culling, Detail, Draws, FrameStats, RenderError, Renderer, Settings, Shot, Uploads};

/// How long all rounds take where their number is left open.
const ROUNDS_MS: f64 = 2000.0;

/// Which ways are compared. The first of each is the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contest {
    /// One draw per drone against one instanced draw, of the full mesh.
    Draws,
    /// One write per drone against planned ranges under several budgets.
    Uploads,
    /// Culling off, on the CPU and on the GPU.
    Culling,
}

impl Contest {
    fn ways(self, base: Settings) -> Vec<(&'static str, Settings)> {
        let plain = Settings { culling: Culling::Off, detail: Detail::Off, ..base };
        let planned = |budget| Settings { uploads: Uploads::Planned { budget }, ..base };
        match self {
            Self::Draws => vec![
                ("one draw per drone", Settings { draws: Draws::PerDrone(|slot| slot), ..plain }),
                ("instanced", Settings { draws: Draws::Instanced, ..plain }),
            ],
            Self::Uploads => vec![
                ("one write per drone", Settings { uploads: Uploads::PerDrone, ..base }),
                ("planned, 1 range", planned(1)),
                ("planned, 1,024 ranges", planned(1024)),
                ("planned, default budget", base),
            ],
            Self::Culling => {
                let ways = ["off", "cpu", "gpu"].into_iter().zip(Culling::ALL);
                ways.map(|(name, culling)| (name, Settings { culling, ..base })).collect()
            }
        }
    }
}

/// One way's times. A sample runs from moving the drones until the GPU has finished the frame.
#[derive(Clone, Debug, Serialize)]
pub struct Contender {
    pub name: &'static str,
    /// The time that a tenth of the samples beat.
    pub p10_ms: f64,
    pub median_ms: f64,
    /// The time that nine tenths beat.
    pub p90_ms: f64,
    /// The baseline's median over this one's; `None` where either is below the clock's resolution.
    pub speedup: Option<f64>,
    /// What its last frame drew and sent.
    pub stats: FrameStats,
    /// Every sample, in order.
    pub samples_ms: Vec<f64>,
}

/// The result of a [`Contest`], whose pictures were found to be byte-identical.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The smallest step that the clock was seen to make.
    pub clock_resolution_ms: f64,
    /// The baseline, then the others.
    pub contenders: Vec<Contender>,
}

/// Checks that every way draws the same picture, warms up, and times rounds in alternating order.
pub fn compare(
    renderer: &mut Renderer,
    workload: &mut dyn Workload,
    contest: Contest,
    warmup: Option<u32>,
    rounds: Option<u32>,
    progress: &Progress,
) -> Result<Comparison, BenchError> {
    let ways = contest.ways(renderer.settings);
    let mut draw = |renderer: &mut Renderer, way: usize, frame| -> Result<_, BenchError> {
        renderer.settings = ways[way].1;
        let start = Instant::now();
        renderer.render(&workload.shot(frame)?)?;
        Ok((renderer.finish()?, ms_since(start)))
    };

    progress.begin("Comparing pictures", ways.len() as u64);
    let mut baseline = None;
    for (way, (name, _)) in ways.iter().enumerate() {
        // Another frame comes first, so that this way has to upload every moving drone itself.
        draw(renderer, 0, 30)?;
        draw(renderer, way, 0)?;
        let picture = renderer.read_picture()?.wait().map_err(RenderError::from)?;
        if *baseline.get_or_insert_with(|| picture.clone()) != picture {
            return Err(BenchError::DifferentPictures(ways[0].0, name));
        }
        progress.advance(1)?;
    }

    let mut frames = (1..).cycle();
    let mut round = |index: u32| -> Result<Vec<_>, BenchError> {
        let order = (0..ways.len()).map(|way| if index.is_multiple_of(2) { way } else { ways.len() - 1 - way });
        let results = order.zip(&mut frames).map(|(way, frame)| Ok((way, draw(renderer, way, frame)?)));
        progress.advance(1)?;
        results.collect()
    };
    let (start, warmup) = (Instant::now(), warmup.unwrap_or(2));
    progress.begin("Warming up", warmup.into());
    (0..warmup).try_for_each(|index| round(index).map(drop))?;
    let rounds = rounds.unwrap_or(((f64::from(warmup) * ROUNDS_MS / ms_since(start)) as u32).clamp(6, 200)).max(1);
    progress.begin("Timing", rounds.into());
    let mut results = vec![(FrameStats::default(), Vec::new()); ways.len()];
    for index in 0..rounds {
        for (way, (stats, sample_ms)) in round(index)? {
            results[way].0 = stats;
            results[way].1.push(sample_ms);
        }
    }

    let (clock_resolution_ms, baseline_ms) = (clock_resolution_ms(), quantile(&results[0].1, 0.5));
    let contenders = ways.iter().zip(results).map(|(&(name, _), (stats, samples_ms))| {
        let [p10_ms, median_ms, p90_ms] = [0.1, 0.5, 0.9].map(|share| quantile(&samples_ms, share));
        let speedup = speedup(baseline_ms, median_ms, clock_resolution_ms);
        Contender { name, p10_ms, median_ms, p90_ms, speedup, stats, samples_ms }
    });
    Ok(Comparison { clock_resolution_ms, contenders: contenders.collect() })
}

/// Compares the culling settings on one view, with a renderer of its own.
pub fn compare_culling(
    gpu: &Gpu,
    settings: Settings,
    shot: &Shot,
    progress: &Progress,
) -> Result<Comparison, BenchError> {
    let mut renderer = Renderer::new(gpu);
    renderer.settings = settings;
    // Tiles that arrive meanwhile would change the picture, and culling does nothing to the scenery.
    compare(&mut renderer, &mut Shot { scenery: None, ..*shot }, Contest::Culling, None, None, progress)
}

fn speedup(baseline_ms: f64, contender_ms: f64, resolution_ms: f64) -> Option<f64> {
    (baseline_ms.min(contender_ms) >= resolution_ms).then(|| baseline_ms / contender_ms)
}

fn clock_resolution_ms() -> f64 {
    let step = |start: Instant| std::iter::repeat_with(|| ms_since(start)).find(|&ms| ms > 0.0);
    (0..16).filter_map(|_| step(Instant::now())).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests {
    use super::speedup;

    #[test]
    fn no_ratio_is_given_against_a_time_below_the_resolution() {
        assert_eq!(speedup(6.0, 2.0, 0.1), Some(3.0));
        assert_eq!(speedup(6.0, 0.05, 0.1), None);
        assert_eq!(speedup(0.0, 2.0, 0.1), None);
    }
}

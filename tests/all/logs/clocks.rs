//! Tables with two clocks.

use super::*;

fn open_all(files: &[(&str, &str)]) -> Show {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    let show = open_with(&files, &LogOptions::default()).unwrap().value;
    assert_eq!(show.doubts, []);
    show
}

/// A vehicle whose x is the seconds after 10:00:00, and whose light and heading change at x = 25.
/// Its dates are cut to the second.
fn dated(start_ms: u32, step_ms: usize, header: &str) -> String {
    let row = |elapsed_ms: u32| {
        let (ms, is_late) = (start_ms + elapsed_ms, u32::from(start_ms + elapsed_ms >= 25_000));
        let times = [elapsed_ms.to_string(), format!("2026-06-01 10:00:{:02}", ms / 1000)];
        let times = if header.starts_with("date") { format!("{},{}", times[1], times[0]) } else { times.join(",") };
        format!("{times},{},0,9,{},{},0,0\n", f64::from(ms) / 1e3, 90 * is_late, 200 * is_late)
    };
    format!("{header},x,y,z,heading,red,green,blue\n{}", (0..30_000).step_by(step_ms).map(row).collect::<String>())
}

#[test]
fn dates_beside_elapsed_time_align_the_vehicles() {
    for header in ["time(millisecond),datetime(utc)", "datetime(utc),elapsed", "time,datetime"] {
        let show = open_all(&[("a.csv", &dated(0, 500, header)), ("b.csv", &dated(20_300, 100, header))]);
        assert_eq!(show.start.unwrap().to_string(), "2026-06-01T10:00:00Z");
        for index in 0..2 {
            let [before, after] = [24.4, 25.05].map(|time_s| drone(&show, index, time_s));
            assert_near(before.position, DVec3::new(24.4, 0.0, 9.0), 1e-3);
            assert_eq!([before.light[0], after.light[0]], [0, 200]);
            assert_faces(after, Vec3::X);
        }
    }
}

#[test]
fn dates_that_are_not_clear_are_named_and_take_a_pattern() {
    let text = dated(20_000, 500, "time_ms,datetime").replace("2026-06-01", "01/06/2026");
    let read = |options| open_with(&[("a.csv", text.as_bytes())], &options).unwrap();
    assert_says(&crate::lines(&read(LogOptions::default()).warnings), &["\"datetime\" is not read", "TimeFormat"]);
    let show = read(LogOptions { time_format: Some("%d/%m/%Y %H:%M:%S".into()), ..LogOptions::default() }).value;
    assert_eq!((show.start.unwrap().to_string().as_str(), show.duration_s()), ("2026-06-01T10:00:20Z", 29.5));
}

#[test]
fn rows_from_before_the_first_date_go_by_the_rest() {
    let rows = "5000000,0,0,0,1\n6000000,0,1,0,1\n7000000,1700000002000000,2,0,1\n";
    let show = open_all(&[("a.csv", &format!("time_us,time_utc_usec,x,y,z\n{rows}"))]);
    assert_eq!((show.start.unwrap().as_second(), show.duration_s()), (1_700_000_000, 2.0));
}

#[test]
fn vehicles_stay_aligned_through_delays_drift_and_reboots() {
    let mut chance = fastrand::Rng::with_seed(4);
    let mut rows = Vec::new();
    for step in 0..2400 {
        // Each vehicle's x is the true time. One's clock gains 0.1%, and the other starts again in a silence of 4 s.
        let time_s = f64::from(step) / 4.0;
        let rebooted_s = if time_s < 2.0 { time_s + 1.0 } else { time_s - 2.5 };
        for (id, own_s) in [(1, 900.0 + time_s * 1.001), (2, rebooted_s)] {
            let delay_s = if step % 8 == 0 { 0.0 } else { chance.f64() };
            let row = format!("{:.3},{id},{:.0},{time_s},{id},9\n", 1.7e9 + time_s + delay_s, own_s * 1e3);
            rows.extend((id == 1 || !(2.0..6.0).contains(&time_s)).then_some(row));
        }
    }
    chance.shuffle(&mut rows);
    let show = open_all(&[("a.csv", &format!("timestamp,sysid,time_boot_ms,x,y,z\n{}", rows.concat()))]);
    for (index, time_s) in [0, 1].into_iter().flat_map(|index| [1.0, 7.3, 300.1, 598.6].map(|at| (index, at))) {
        assert!((drone(&show, index, time_s).position.x - time_s).abs() < 0.005, "{index} at {time_s} s");
    }
    assert!((fastest(&show)[0] - 1.0).abs() < 0.01);
}

#[test]
fn a_date_that_stands_still_is_the_start_and_one_before_the_fix_is_none() {
    let start_and_length = |date: &dyn Fn(u32) -> String| {
        let rows: String = (0..10).map(|step| format!("{step},{},{step},0,9\n", date(step))).collect();
        let show = open_all(&[("a.csv", &format!("time,datetime,x,y,z\n{rows}"))]);
        (show.start.unwrap().to_string(), show.duration_s())
    };
    let expected = ("2025-06-01T18:00:07Z".to_owned(), 9.0);
    assert_eq!(start_and_length(&|_| "2025-06-01T18:00:07Z".into()), expected);
    let day = |step| if step < 3 { "1980-01-06" } else { "2025-06-01" };
    assert_eq!(start_and_length(&|step| format!("{}T18:00:{:02}Z", day(step), 7 + step)), expected);
}

#[test]
fn a_second_clock_that_stands_still_is_not_used() {
    let rows: String = (0..20).map(|step| format!("{},{},{step},0,9\n", 1_700_000_000 + step, step / 10)).collect();
    let show = open_all(&[("a.csv", &format!("timestamp,time_boot_ms,x,y,z\n{rows}"))]);
    assert_eq!((show.duration_s(), fastest(&show)[0]), (19.0, 1.0));
}

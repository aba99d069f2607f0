//! Saving changes no more of a scene file than it has to.

use std::fs;

use geoswarm::formation::{Shape, Step};
use geoswarm::scene::{Document, FORMAT_VERSION, Light};

const FILE: &str = r#"# For the harbour
version = VERSION
light = 2027-06-21T21:30:00+02:00 # sunset
fences = [
    # The council's
    "./a.kml", # signed
    'b.kml',   # pending
]

[[step]] # opening
color = "gold"
text = 'ONE'

# The client's favourite
[[step]]
text = "TWO"
size_m = 4e1 # no larger
hold_s = 10

[fleet]
seed = 0
count = 1_000 # all we own
# The end
"#;

/// `text` after it is read, changed and written. It must then read as the changed document.
fn saved(text: &str, change: impl FnOnce(&mut Document)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, text.replace("VERSION", &FORMAT_VERSION.to_string())).unwrap();
    let mut document = Document::read(&path).unwrap();
    change(&mut document);
    assert_eq!(document.write(&path).unwrap(), []);
    assert_eq!(Document::read(&path).unwrap(), document);
    fs::read_to_string(&path).unwrap().replace(&format!("version = {FORMAT_VERSION}"), "version = VERSION")
}

#[test]
fn without_a_change_every_byte_stays() {
    for text in [FILE.into(), FILE.replace('\n', "\r\n")] {
        assert_eq!(saved(&text, |_| {}), text);
    }
}

#[test]
fn each_change_touches_only_its_own_lines() {
    type Change = fn(&mut Document);
    let cases: [(Change, &str, &str); 10] = [
        (|d| d.fleet.count = 7, "1_000", "7"),
        (|d| d.light = Light::Day, "2027-06-21T21:30:00+02:00", "\"day\""),
        (|d| d.light = Light::default(), "light = 2027-06-21T21:30:00+02:00 ", ""),
        (|d| d.trails_s = 2.0, "\n]\n", "\n]\ntrails_s = 2.0\n"),
        (|d| d.steps[0].colour = None, "color = \"gold\"\n", ""),
        (|d| d.steps[1].size_m = None, "size_m = 4e1 ", ""),
        (|d| d.steps[1].shape = Shape::Text("2".into()), "TWO", "2"),
        (|d| d.steps[0].hold_s = 3.0, "'ONE'\n", "'ONE'\nhold_s = 3.0\n"),
        (|d| _ = d.fences.remove(0), "    # The council's\n    \"./a.kml\", # signed\n", ""),
        (|d| d.fences.push(d.fences[1].with_file_name("c.kml")), "# pending\n", "# pending\n    \"c.kml\",\n"),
    ];
    for (change, from, to) in cases {
        assert_eq!(saved(FILE, change), FILE.replace(from, to));
    }
}

#[test]
fn comments_follow_their_steps() {
    let [one, two, fleet] = ["\n[[step]] #", "\n# The client", "\n[fleet]"].map(|start| FILE.find(start).unwrap());
    let (head, one, two, tail) = (&FILE[..one], &FILE[one..two], &FILE[two..fleet], &FILE[fleet..]);
    let new = "\n[[step]]\ntext = \"NEW\"\nhold_s = 10.0\n";
    assert_eq!(saved(FILE, |d| d.steps.swap(0, 1)), [head, two, one, tail].concat());
    assert_eq!(saved(FILE, |d| _ = d.steps.remove(0)), [head, two, tail].concat());
    assert_eq!(saved(FILE, |d| d.steps.insert(0, Step::text("NEW"))), [head, new, one, two, tail].concat());
}

#[test]
fn inline_tables_and_dotted_keys_stay_as_they_are_written() {
    let text = "version = VERSION\nfleet.count = 5 # few\nsite = { bearing_deg = 10 }\nstep = [{ text = \"A\" }]\n";
    let change = |d: &mut Document| {
        (d.fleet.count, d.site.bearing_deg, d.steps[0].shape) = (6, Some(20.0), Shape::Text("B".into()));
    };
    assert_eq!(saved(text, change), text.replace('5', "6").replace("10", "20.0").replace("\"A", "\"B"));
}

#[test]
fn a_file_of_version_1_keeps_its_comments() {
    let old = "version = 1\n[fleet]\ncount = 200 # usual\n\n# By the permit\n[fleet.limits]\nmin_distance_m = 3.50 # page 2\n";
    let new = saved(old, |_| {});
    for part in [
        "version = VERSION\n",
        "count = 200 # usual\n",
        "# By the permit\n[",
        "limits]\nmin_distance_m = 3.50 # page 2\n",
    ] {
        assert!(new.contains(part), "{part}: {new}");
    }
    let every_key = fs::read_to_string(super::fixture("scene.toml")).unwrap();
    let new = saved(&every_key, |_| {});
    assert!(new.starts_with("# Every key") && new.contains("light = 2027-06-21T21:30:00+02:00\n"), "{new}");
}

#[test]
fn random_edits_lose_no_comment_outside_what_they_remove() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..100 {
        let text = saved(FILE, |d| {
            for _ in 0..5 {
                let at = random.usize(..d.steps.len());
                match random.u8(..7) {
                    0 => random.shuffle(&mut d.steps),
                    1 => d.steps.insert(at, Step::text("X\nY")),
                    2 => d.steps[at].size_m = random.bool().then_some(9.0),
                    3 => d.steps[at].colour = "red".parse().ok().filter(|_| random.bool()),
                    4 => d.fleet.count = [200, 9][random.usize(..2)],
                    5 => d.site.bearing_deg = Some(5.0),
                    _ => d.fences.reverse(),
                }
            }
        });
        let comments = FILE.lines().filter_map(|line| Some(line.split_once('#')?.1));
        comments.for_each(|comment| assert_eq!(text.matches(comment).count(), 1, "{comment}: {text}"));
    }
}

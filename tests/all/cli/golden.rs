//! The default look, against pictures that lavapipe drew. After an intended change, look at the new ones, which a
//! failure leaves in `target/tmp`, and copy them to `tests/fixtures/golden`.

use std::path::Path;

use super::Desk;

const PICTURES: [(&str, &str); 6] = [
    ("cruise", "--count 200"),
    ("text", "--count 300 --text HI --colour gold --light night"),
    ("close", "--count 9 --light day --eye 1,-1.5,27.5 --look-at 0,0,26.8"),
    ("crowd", "--count 60000"),
    ("trails", "--count 50 --text A --time 24 --trails 5"),
    ("globe", "--eye 0,-4000000,9000000 --light day"),
];

#[test]
fn the_default_look_is_as_it_was() {
    let (desk, folder) = (Desk::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/golden"));
    let differing = PICTURES.map(|(name, options)| {
        let file = format!("{name}.png");
        desk.succeed(&format!("render --size 320x180 {options} -o {file}"));
        let [drawn, golden] = [desk.path(&file), folder.join(&file)].map(|path| image::open(path).unwrap().into_rgb8());
        assert_eq!(drawn.dimensions(), golden.dimensions());
        // Drivers round colours differently, and disagree on a few samples at edges.
        let errors = drawn.iter().zip(golden.iter()).map(|(a, b)| u32::from(a.abs_diff(*b)));
        let mean = f64::from(errors.clone().sum::<u32>()) / drawn.len() as f64;
        let far_off = errors.filter(|&error| error > 16).count();
        (mean > 0.75 || far_off > 100).then(|| {
            drawn.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(&file)).unwrap();
            format!("{name}: mean error {mean:.2}, {far_off} values far off")
        })
    });
    assert_eq!(differing.into_iter().flatten().collect::<Vec<_>>(), [""; 0]);
}

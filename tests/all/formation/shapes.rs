//! These need fonts for Chinese, Arabic and Devanagari, such as Debian's fonts-wqy-microhei and fonts-noto-core.

use std::path::Path;

use geoswarm::formation::{Colour, Fleet, Layout, Plane, Shape, Step, system_fonts_for};
use geoswarm::job::Progress;
use glam::{DVec2, DVec3};
use image::{Rgb, RgbImage, Rgba, RgbaImage};

use super::{bounds, form, least_distance, lit};

fn text(text: &str, count: usize) -> Vec<DVec3> {
    lit(&form(&Step::text(text), count).unwrap())
}

fn refusal(step: &Step) -> String {
    form(step, 50).unwrap_err().to_string()
}

fn image(path: &Path) -> Step {
    Step::new(Shape::Image(path.into()))
}

/// The sizes of the clusters of a filled shape, from the audience's left.
fn clusters(mut points: Vec<DVec3>) -> Vec<usize> {
    points.sort_by(|a, b| a.y.total_cmp(&b.y));
    let mut sizes = Vec::new();
    while let Some(seed) = points.pop() {
        let (mut frontier, mut size) = (vec![seed], 0);
        while let Some(point) = frontier.pop() {
            frontier.extend(points.extract_if(.., |other| other.distance(point) < 9.0));
            size += 1;
        }
        sizes.push(size);
    }
    sizes
}

#[test]
fn layouts_are_centred_compact_and_spaced() {
    for layout in [Layout::Grid, Layout::Circle, Layout::Random] {
        for count in (1..40).chain([200, 1001]) {
            let homes = Fleet { layout, ..Fleet::of(count) }.homes().unwrap();
            let (min, max) = bounds(&homes);
            assert_eq!(homes.len(), count);
            assert!(least_distance(&homes) >= 4.5, "{layout:?} {count}");
            assert!(min.midpoint(max).length() < 4.6 && (max - min).x < 7.2 * ((count as f64).sqrt() + 1.0));
        }
    }
    let random = |seed| Fleet { layout: Layout::Random, seed, ..Fleet::of(50) }.homes().unwrap();
    assert!(random(1) == random(1) && random(1) != random(2));
}

#[test]
fn text_in_any_script_uses_the_fleet_or_the_sky_and_keeps_the_spacing() {
    for words in ["HELLO", "2027", "你好", "مرحبا", "नमस्ते", "Hi مرحبا 2027", "♥", "TWO\nlines", "."]
    {
        for count in [1, 3, 50, 200, 1000] {
            let formation = form(&Step::text(words), count).unwrap();
            assert_eq!(formation.positions().len(), count);
            assert!(least_distance(formation.positions()) >= 4.5, "{words} {count}");
            assert!(bounds(formation.positions()).0.z >= 9.99, "{words} {count}");
            let used = lit(&formation).len();
            let (min, max) = bounds(&lit(&formation));
            let fills_the_sky = max.z < 150.0 && max.z - min.z > 120.0;
            assert!(
                used >= 1 && (count < 50 || used * 100 >= count * 85 || fills_the_sky),
                "{words}: {used} of {count}"
            );
        }
    }
}

#[test]
fn few_drones_draw_an_l_as_two_straight_lines_that_read_from_the_audience() {
    let points = text("L", 25);
    let (min, max) = bounds(&points);
    assert!(points.iter().all(|point| point.x == 0.0 && (max.y - point.y < 0.7 || point.z - min.z < 0.7)));
    assert!(points.iter().any(|point| point.distance(DVec3::new(0.0, max.y, min.z)) < 1.0), "the corner is sharp");

    let flat = lit(&form(&Step { plane: Plane::Flat, ..Step::text("L") }, 25).unwrap());
    let (min, max) = bounds(&flat);
    assert!(flat.iter().all(|point| point.z == 30.0 && (max.y - point.y < 0.7 || point.x - min.x < 0.7)));
}

#[test]
fn many_drones_fill_a_stroke_without_holes() {
    let points = text("I", 1000);
    let (min, max) = bounds(&points);
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..500 {
        let probe = min + (max - min) * DVec3::new(0.0, random.f64(), random.f64());
        assert!(points.iter().any(|point| point.distance(probe) < 5.5), "{probe}");
    }
}

#[test]
fn arabic_is_joined_and_reads_from_the_right() {
    // Joined, these three letters are one piece; unshaped, they would be three.
    assert_eq!(clusters(text("سلم", 2000)).len(), 1);
    // The thin alef comes first, so it stands on the right.
    let pieces = clusters(text("ا س", 2000));
    assert!(pieces.len() == 2 && pieces[0] > 2 * pieces[1], "{pieces:?}");
}

#[test]
fn line_ends_and_tabs_behave() {
    let plain = text("AB C\nD", 120);
    for typed in ["AB C\r\nD", "AB C\rD", "AB\tC\nD", "\n AB C \nD\r\n", "\u{feff}AB C\nD"] {
        assert!(text(typed, 120) == plain, "{typed:?}");
    }
    let (min, max) = bounds(&text("I\nI", 20));
    assert!(max.y - min.y < 1.0 && max.z - min.z > 80.0, "lines are stacked and centred");
}

#[test]
fn size_height_facing_and_colour_are_kept_and_the_surplus_is_dark() {
    let colour = Some("#FF8000".parse().unwrap());
    let step = Step { size_m: Some(150.0), height_m: Some(42.0), facing_deg: 90.0, colour, ..Step::text("LI") };
    let formation = form(&step, 2000).unwrap();
    let shape = lit(&formation);
    let (min, max) = bounds(&shape);
    assert!(((max - min).max_element() - 150.0).abs() < 0.01 && (min.z - 42.0).abs() < 1e-9 && max.y - min.y < 1e-9);
    // sRGB 128 is 0.2159 in linear light.
    assert_eq!(formation.lights()[0], [255, 55, 0]);
    assert!((150..1000).contains(&shape.len()), "{}", shape.len());
    assert!(least_distance(formation.positions()) > 4.499_999);
    // Turned a quarter clockwise, "behind" is towards -Y.
    assert!(formation.positions()[shape.len()..].iter().all(|point| point.y < -9.0 && point.z == 10.0));
}

#[test]
fn shapes_stay_under_150_m_where_the_count_allows() {
    for (words, count) in [("HELLO", 200), ("HELLO", 500), ("HELLO", 1000), ("2027", 1000), ("♥", 200), ("♥", 500)]
    {
        assert!(bounds(&text(words, count)).1.z < 150.0, "{words} {count}");
    }
}

#[test]
fn bad_text_gets_a_message() {
    for blank in ["", " \t\r\n", "\u{200b}"] {
        assert_eq!(refusal(&Step::text(blank)), "the text is blank");
    }
    // No character has this code, so no font has it.
    assert!(refusal(&Step::text("A\u{378}B")).contains("U+0378"));
    assert!(refusal(&Step::text("A".repeat(1001))).contains("from 1 to 1000"));
    assert!(refusal(&Step { height_m: Some(-5.0), ..Step::text("A") }).starts_with("height must be"));
    assert!(refusal(&Step { size_m: Some(f64::NAN), ..Step::text("A") }).starts_with("size must be"));
    assert!(refusal(&Step { font: Some("Cargo.toml".into()), ..Step::text("A") }).starts_with("Cargo.toml: not a"));
    assert!("#12345".parse::<Colour>().is_err() && " Red ".parse::<Colour>().unwrap() == "#f00".parse().unwrap());
}

#[test]
fn a_text_box_gets_the_fonts_that_it_needs_and_they_can_be_chosen() {
    assert!(system_fonts_for("Hello, мир").is_empty());
    let faces = system_fonts_for("你好先生");
    let [face] = faces.as_slice() else { panic!("{} fonts", faces.len()) };
    let font = rusttype::Font::try_from_bytes_and_index(&face.bytes, face.index).unwrap();
    assert!("你好先生".chars().all(|character| font.glyph(character).id().0 != 0));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &face.bytes).unwrap();
    let chosen = form(&Step { font: Some(file.path().into()), ..Step::text("R") }, 50).unwrap();
    assert_ne!(lit(&chosen), text("R", 50));
}

#[test]
fn a_logo_keeps_its_colours_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let [png, jpeg, svg] = ["logo.png", "logo.JPG", "logo.svg"].map(|name| folder.path().join(name));
    let ink = |x: u32, y: u32| match (x, y) {
        (20..100, 20..100) => Some([255, 0, 0]),
        (140..220, 20..100) => Some([0, 0, 255]),
        (260..340, 20..100) => Some([0, 0, 0]),
        _ => None,
    };
    let clear = RgbaImage::from_fn(400, 120, |x, y| Rgba(ink(x, y).map_or([0, 255, 0, 0], |[r, g, b]| [r, g, b, 255])));
    clear.save(&png).unwrap();
    RgbImage::from_fn(400, 120, |x, y| Rgb(ink(x, y).unwrap_or([255; 3]))).save(&jpeg).unwrap();
    let squares = [(20, "red"), (140, "blue"), (260, "black")]
        .map(|(x, colour)| format!(r#"<rect x="{x}" y="20" width="80" height="80" fill="{colour}"/>"#));
    let header = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 120">"#;
    std::fs::write(&svg, format!("{header}{}</svg>", squares.concat())).unwrap();

    for (path, count) in [(&png, 60), (&png, 900), (&jpeg, 60), (&jpeg, 900), (&svg, 900)] {
        let formation = form(&image(path), count).unwrap();
        let shape = lit(&formation);
        let (min, max) = bounds(&shape);
        assert!(shape.len() * 10 >= count * 9 && ((max - min).y / (max - min).z - 4.0).abs() < 0.15, "{path:?}");
        for (point, light) in shape.iter().zip(formation.lights()) {
            let expected = match (max.y - point.y) / (max - min).y {
                ..0.27 => [255, 0, 0],
                0.36..0.64 => [0, 0, 255],
                0.73.. => [255; 3],
                across => panic!("{path:?} has a drone on its background, {across} across"),
            };
            assert!((0..3).all(|c| light[c].abs_diff(expected[c]) < 60), "{path:?}: {light:?} for {expected:?}");
        }
    }
}

#[test]
fn a_picture_without_background_is_filled_whole_by_any_fleet() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flag.png");
    RgbImage::from_fn(90, 60, |x, _| Rgb([[0, 0, 255], [255; 3], [255, 0, 0]][x as usize / 30])).save(&path).unwrap();
    for count in 1..6 {
        assert!(least_distance(form(&image(&path), count).unwrap().positions()) >= 4.5);
    }
    let shape = lit(&form(&image(&path), 60).unwrap());
    let (min, max) = bounds(&shape);
    assert!(shape.len() == 60 && shape.iter().any(|point| point.distance(min.midpoint(max)) < 5.0));
}

/// The lit places of an SVG of this size, in its own units, with their lights. Its ink must reach all four sides.
fn flown_svg(size: DVec2, body: &str) -> Vec<(DVec2, [u8; 3])> {
    let file = tempfile::Builder::new().suffix(".svg").tempfile().unwrap();
    let svg = format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {} {}'>{body}</svg>", size.x, size.y);
    std::fs::write(file.path(), svg).unwrap();
    let formation = form(&image(file.path()), 400).unwrap();
    let (min, max) = bounds(&lit(&formation));
    assert!(lit(&formation).len() > 80 && max.z < 150.0 && (max - min).y < 500.0, "{min} {max}");
    let place = |point: DVec3| DVec2::new(max.y - point.y, max.z - point.z) / DVec2::new(max.y - min.y, max.z - min.z);
    let lights = formation.positions().iter().map(|&point| place(point) * size).zip(formation.lights().iter().copied());
    lights.filter(|&(_, light)| light != [0; 3]).collect()
}

#[test]
fn a_flag_is_flown_whole_with_its_white_band_or_its_coloured_field() {
    let size = DVec2::new(80.0, 50.0);
    let bands =
        flown_svg(size, "<rect width='80' height='25' fill='#fff'/><rect y='25' width='80' height='25' fill='red'/>");
    assert!(bands.iter().all(|&(at, light)| (at.y - 25.0).abs() < 1.0 || (light == [255; 3]) == (at.y < 25.0)));
    assert!((170..230).contains(&bands.iter().filter(|(_, light)| *light == [255; 3]).count()));
    let field =
        flown_svg(size, "<rect width='80' height='50' fill='red'/><circle cx='40' cy='25' r='12' fill='#ff0'/>");
    // The disc is 11% of it.
    assert!((30..60).contains(&field.iter().filter(|(_, light)| light[1] > 128).count()) && field.len() == 400);
}

#[test]
fn dark_parts_are_unlit_against_bright_ones_and_bright_by_themselves() {
    let (size, centre) = (DVec2::splat(100.0), DVec2::splat(50.0));
    let disc = |radius, colour| format!("<circle cx='50' cy='50' r='{radius}' fill='{colour}'/>");
    let badge = flown_svg(size, &[disc(50, "#fff"), disc(40, "#000"), disc(20, "#fff")].concat());
    assert!(badge.iter().all(|(at, _)| !(22.0..38.0).contains(&at.distance(centre))));
    assert!(badge.iter().any(|(at, _)| at.distance(centre) < 10.0));
    let plate =
        flown_svg(size, &format!("<rect x='1' y='1' width='98' height='98' fill='#30383f'/>{}", disc(30, "#ff0")));
    assert!(plate.iter().all(|(_, light)| light[0] > 100 && light[2] < 20));
    for navy in ["#1f2f4d", "#001030"] {
        assert!(flown_svg(size, &disc(50, navy)).iter().all(|&(_, [red, _, blue])| blue > 80 && red < blue / 2));
    }
}

#[test]
fn dark_ink_with_soft_edges_is_flown_whatever_its_paper() {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    for paper in [[255; 3], [255, 220, 0]] {
        let ink = |x: u32, y: u32| {
            (60.5 - DVec2::new(x.into(), y.into()).distance(DVec2::splat(100.0))).clamp(0.0, 2.0) / 2.0
        };
        RgbImage::from_fn(200, 200, |x, y| Rgb(paper.map(|code: u8| (f64::from(code) * (1.0 - ink(x, y))) as u8)))
            .save(&file)
            .unwrap();
        let formation = form(&image(file.path()), 200).unwrap();
        let (min, max) = bounds(formation.positions());
        assert!(formation.positions().iter().any(|point| point.distance(min.midpoint(max)) < 5.0), "{paper:?}");
        assert!(formation.lights().iter().all(|light| light.iter().all(|&channel| channel > 150)), "{paper:?}");
    }
}

#[test]
fn noise_cuts_no_holes_in_a_dim_logo() {
    let (file, mut random) = (tempfile::Builder::new().suffix(".png").tempfile().unwrap(), fastrand::Rng::with_seed(2));
    for code in (40..130).step_by(10) {
        let is_ink = |x, y| (20..80).contains(&x) && (20..80).contains(&y);
        RgbImage::from_fn(100, 100, |x, y| Rgb([if is_ink(x, y) { code + random.u8(..8) } else { 255 }; 3]))
            .save(&file)
            .unwrap();
        let (min, max) = bounds(&lit(&form(&image(file.path()), 100).unwrap()));
        // A hundred in a square, about 5 m apart. Around holes they would be far more spread out.
        assert!((max - min).max_element() < 55.0, "{code}: {min} {max}");
    }
}

#[test]
fn an_svgs_text_is_not_cut_off_by_its_page() {
    let cropped = flown_svg(
        DVec2::new(60.0, 40.0),
        "<text y='38' font-size='50' fill='red'>HI<tspan fill='blue'>LL</tspan></text>",
    );
    assert!(cropped.iter().filter(|(_, light)| *light == [0, 0, 255]).count() * 3 > cropped.len());
}

#[test]
fn solid_parts_are_filled_and_thin_strokes_followed() {
    let size = DVec2::splat(100.0);
    let parts = "<rect y='40' width='100' height='60'/><rect x='10' width='30' height='37'/><rect x='43' width='30' height='37'/>";
    let solid = flown_svg(size, parts);
    for inside in [DVec2::new(50.0, 70.0), DVec2::new(25.0, 18.0), DVec2::new(58.0, 18.0)] {
        assert!(solid.iter().any(|(at, _)| at.distance(inside) < 4.0), "{inside}");
    }
    let ring = flown_svg(size, "<circle cx='50' cy='50' r='49' fill='none' stroke='red' stroke-width='1.5'/>");
    assert!(ring.len() > 80 && ring.iter().all(|(at, _)| (at.distance(size / 2.0) - 50.0).abs() < 1.5));
}

#[test]
fn an_svgs_text_and_embedded_bitmap_are_flown() {
    let mut png = std::io::Cursor::new(Vec::new());
    RgbImage::from_pixel(4, 4, Rgb([0, 0, 255])).write_to(&mut png, ::image::ImageFormat::Png).unwrap();
    let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, png.into_inner());
    let bitmap = format!("<image width='50' height='50' href='data:image/png;base64,{data}'/>");
    let lights =
        flown_svg(DVec2::new(130.0, 50.0), &format!("{bitmap}<text x='60' y='45' font-size='50' fill='red'>HI</text>"));
    let count = |colour: [u8; 3]| {
        lights.iter().filter(|&&(at, light)| light == colour && (at.x < 62.0) == (colour[2] > 0)).count()
    };
    assert!(count([0, 0, 255]) > 150 && count([255, 0, 0]) > 50);
}

#[test]
fn a_bad_picture_gets_a_message_with_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("logo.png");
    assert!(refusal(&image(&path)).contains("logo.png: "));
    RgbImage::from_pixel(30, 30, Rgb([255; 3])).save(&path).unwrap();
    assert!(refusal(&image(&path)).ends_with("logo.png: the picture is blank"));
    let whole = std::fs::read(&path).unwrap();
    let incomplete =
        ["<image href='b.png'/>", "<image href='data:image/png;base64,AAAA'/>", "<text y='9'>A\u{10FFFD}</text>"]
            .map(|part| format!("<svg xmlns='http://www.w3.org/2000/svg'><rect width='9' height='9'/>{part}</svg>"));
    let [linked, broken, unwritable] = incomplete.each_ref().map(String::as_bytes);
    for (bytes, problem) in [
        (&whole[..40], ""),
        (b"", "not a PNG"),
        (b"<svg", ""),
        (linked, "it links to a picture"),
        (broken, "a picture in it cannot be read"),
        (unwritable, "no installed font"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        assert!(refusal(&image(&path)).contains(&format!("logo.png: {problem}")));
    }
    let path = folder.path().join("logo.jpg");
    RgbImage::from_fn(200, 200, |x, y| Rgb([x as u8, y as u8, 0])).save(&path).unwrap();
    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, &whole[..whole.len() * 3 / 4]).unwrap();
    assert!(refusal(&image(&path)).ends_with("logo.jpg: the JPEG is cut short"));
}

#[test]
fn any_scribble_keeps_the_spacing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scribble.png");
    for (seed, (width, height)) in (0..).zip([(1, 1), (1, 300), (3000, 2), (12, 9), (60, 60), (400, 300)]) {
        let mut random = fastrand::Rng::with_seed(seed);
        let pixel = |x, y| Rgba([200, 90, 0, if x + y == 0 || random.u8(..) < 90 { 255 } else { 0 }]);
        RgbaImage::from_fn(width, height, pixel).save(&path).unwrap();
        let formation = form(&image(&path), random.usize(2..500)).unwrap();
        assert!(least_distance(formation.positions()) >= 4.5 && !lit(&formation).is_empty(), "{width}x{height}");
    }
}

#[test]
fn listed_points_keep_their_places_unless_they_are_too_low_close_or_many() {
    let form = |points: &[DVec3], count| {
        let read = |_: &Path| Ok(points.iter().map(|&point| (point, [1, 2, 3])).collect());
        Step::new(Shape::Points("star.csv".into())).formation(&Fleet::of(count), &read, &Progress::default())
    };
    let points = [DVec3::new(1.0, 2.0, 20.0), DVec3::new(1.0, 2.0, 23.5)];
    assert_eq!(lit(&form(&points, 5).unwrap()), points);
    assert_eq!(bounds(&lit(&form(&points.map(|point| -point), 5).unwrap())).0.z, 30.0);
    assert_eq!(form(&points, 1).unwrap_err().to_string(), "star.csv: the formation has 2 points, but the fleet has 1");
    assert!(form(&points.map(|point| point / 2.0), 5).unwrap_err().to_string().contains("spacing of 1.75 m"));
}

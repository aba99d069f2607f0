//! What everyone does first: choose a count, pick a drone, type text, compare culling.

use egui::ImeEvent;
use geoswarm::camera::Bounds;

use super::*;

#[test]
fn a_preset_or_a_typed_count_changes_the_swarm() {
    let mut window = Window::open(Document::default());
    window.click("500");
    window.until(|window| window.shows("500 of 500 visible"));
    window.enter("Count", "1,234");
    window.until(|window| window.scene().swarm().len() == 1234);
    for refused in ["0", "1.5", "many", "50000000"] {
        window.enter("Count", refused);
        window.click("Dismiss");
        assert_eq!(window.scene().document().fleet.count, 1234, "{refused}");
    }
}

#[test]
fn a_click_picks_the_drone_under_it_at_any_scale() {
    for scale in [1.0, 1.5] {
        let scene = Scene::load(storyboard(&[]), &Progress::default()).unwrap();
        let mut window = Window::on(&crate::gpu(), scene, scale);
        window.click("Top");
        window.pause();
        for id in [DroneId(3), DroneId(20)] {
            window.click_at(window.place_of(id) + vec2(3.0, 0.0));
            window.settle();
            assert_eq!(window.scene().player.picked(), Some(id));
            assert_eq!(window.figure("Id"), id.0.to_string());
        }
        assert!(window.figure("Latitude").starts_with("47.2"));
        window.drag(window.place_of(DroneId(3)), vec2(30.0, 0.0));
        window.settle();
        assert_eq!(window.scene().player.picked(), Some(DroneId(20)), "a drag is no click");
    }
}

#[test]
fn typed_text_is_formed_in_view_and_then_the_window_rests() {
    let mut window = Window::open(storyboard(&[]));
    window.enter("Text to form", "HI");
    window.until(|window| window.shows("previewed"));
    window.settle();
    let swarm = window.scene().swarm();
    let lit = swarm.ids().iter().filter_map(|&id| swarm.get(id)).filter(|drone| drone.light != [0; 3]);
    let Bounds { min, max } = Bounds::around(lit.map(|drone| drone.position)).unwrap();
    assert!(max.y - min.y < 0.01 && max.z - min.z > 20.0, "upright text spans {min} to {max}");
    assert!(window.shows("50 of 50 visible") && window.shows("idle"));
    window.click("Back to cruise");
    window.until(|window| window.scene().player.target().is_none() && window.shows("fps"));
}

#[test]
fn culling_changes_the_visible_ratio_but_not_the_picture() {
    let mut window = Window::open(Document::default());
    window.pause();
    window.click("Top");
    window.settle();
    window.scroll_at(window.middle(), 200.0);
    window.click("Speed");
    let [off, cpu, gpu] = ["Off", "CPU", "GPU"].map(|culling| {
        window.click(culling);
        window.settle();
        (window.figure("Visible ratio"), window.pixels())
    });
    assert_eq!(off.0, "100.0%");
    assert!(cpu.0 != off.0 && cpu.0 != "0.0%" && cpu.0 == gpu.0, "{} and {}", cpu.0, gpu.0);
    assert!(off.1 == cpu.1 && off.1 == gpu.1);
    window.click("Compare");
    window.until(|window| window.shows("Median"));
    assert!(window.shows("1.00×"));
}

#[test]
fn ime_commits_add_to_the_text() {
    let mut window = Window::open(storyboard(&[]));
    window.click("Text to form");
    window.0.event(Event::Text("test".into()));
    for (keys, word) in [("nihao", "你好"), ("xiansheng", "先生")] {
        for text in [keys, ""] {
            window.0.event(Event::Ime(ImeEvent::Preedit { text: text.into(), active_range_chars: None }));
        }
        window.0.event(Event::Ime(ImeEvent::Commit(word.into())));
    }
    window.0.step();
    assert_eq!(window.0.get_by_label("Text to form").value().unwrap(), "test你好先生");
    let is_drawable =
        |window: &Window| window.0.ctx.fonts_mut(|fonts| fonts.has_glyphs(&egui::FontId::proportional(14.0), "你好"));
    window.until(is_drawable);
}

#[test]
fn the_last_request_wins() {
    let mut window = Window::open(Document::default());
    for count in ["100,000", "2,000", "10,000"] {
        window.0.get_by_label(count).click();
    }
    window.enter("Text to form", "FIRST");
    window.enter("Text to form", "LAST");
    window.click("50");
    window.settle();
    assert_eq!(window.scene().swarm().len(), 50);
    assert_eq!(window.scene().player.target().unwrap().name(), "LAST");
}

use geoswarm::scene::Document;

use super::Window;

#[test]
fn zooming_out_to_the_globe_and_back_returns_to_the_swarm() {
    let mut window = Window::open(Document::default());
    window.pause();
    let (before, pointer) = (window.camera(), window.middle() + egui::vec2(60.0, -40.0));
    for points in [-300.0, 300.0] {
        (0..9).for_each(|_| window.scroll_at(pointer, points));
        window.settle();
        let moved_m = window.camera().eye.distance(before.eye);
        assert!(if points < 0.0 { moved_m > 1e6 } else { moved_m < 5.0 }, "{moved_m} m");
    }
}

//! What real desktops do to a window.

use super::*;

#[test]
fn typing_and_scrolling_in_the_panel_leave_the_camera_alone() {
    let mut window = Window::open(storyboard(&[]));
    window.pause();
    let before = window.camera();
    window.click("Text to form");
    [Key::T, Key::A, Key::Space, Key::Escape].into_iter().for_each(|key| window.press(Modifiers::NONE, key));
    window.scroll_at(Pos2::new(60.0, 400.0), 300.0);
    window.drag(Pos2::new(40.0, 660.0), vec2(400.0, -200.0));
    window.settle();
    assert_eq!(window.camera(), before);
    assert!(!window.scene().player.clock.is_playing());

    window.press(Modifiers::NONE, Key::T);
    window.settle();
    assert!(window.camera().forward().z < -0.999, "outside a box the same key works");
}

#[test]
fn the_camera_reaches_space_and_never_goes_under_the_ground() {
    let mut window = Window::open(storyboard(&[]));
    window.pause();
    for _ in 0..2 {
        window.drag(window.middle(), vec2(0.0, -300.0));
        assert!(window.camera().eye.z > 0.0, "{}", window.camera().eye);
        window.scroll_at(window.middle(), -400.0);
    }
    window.scroll_at(window.middle(), -3000.0);
    window.settle();
    assert!(window.camera().eye.length() > 1e7);
}

#[test]
fn a_lost_device_is_replaced_with_the_scene_intact() {
    let gpu = Gpu::headless().unwrap();
    let mut window = Window::on(&gpu, Scene::load(storyboard(&["A"]), &Progress::default()).unwrap(), 1.0);
    window.pause();
    window.click_at(window.0.get_by_label("Timeline").rect().center());
    window.settle();
    let before = window.pixels();
    gpu.device.destroy();
    window.click_at(window.middle());
    window.until(|_| gpu.health().is_err());
    window.viewer_mut().replace_gpu(&crate::gpu());
    window.settle();
    assert!(window.pixels() == before);
}

#[test]
fn a_view_without_room_draws_nothing_and_comes_back() {
    let mut window = Window::open(storyboard(&["A"]));
    for size in [vec2(1.0, 1.0), vec2(200.0, 720.0)] {
        window.0.set_size(size).run_steps(3);
        assert!(window.viewer().picture().is_none(), "{size}");
    }
    window.0.set_size(SIZE).run_steps(3);
    let (corner_px, size_px) = window.picture_place();
    window.drag(Pos2::new(corner_px.x as f32 - 2.0, 300.0), vec2(600.0, 0.0));
    assert!(window.viewer().picture().is_none_or(|(picture, _)| picture.texture().width() < size_px.x / 10));
    window.viewer().renderer().gpu().health().unwrap();
}

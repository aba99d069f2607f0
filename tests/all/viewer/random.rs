//! Seeded random use. `GEOSWARM_SOAK_S=600` with `--nocapture` runs it for that long, and prints the memory.

use egui_kittest::kittest::NodeT;

use super::*;

const ACTIONS: usize = 80;
/// What would reach the network or the desktop, write a file, or take long in software.
const AVOIDED: [&str; 8] =
    ["Use OpenStreetMap", "Browse…", "OK", "100,000", "1,000,000", "Full mesh", "Glow", "Compare"];
const TEXTS: [&str; 8] = ["HI", "2027", "你好", " ", "300", "-33.9, 151.2", "89.9999, 180", "NaN"];
const KEYS: [Key; 9] =
    [Key::Space, Key::F, Key::A, Key::T, Key::G, Key::L, Key::Escape, Key::ArrowLeft, Key::ArrowRight];

#[test]
fn random_use_breaks_nothing() {
    let soak = Duration::from_secs(std::env::var("GEOSWARM_SOAK_S").map_or(0, |seconds| seconds.parse().unwrap()));
    let (mut window, mut random, start) =
        (Window::open(Document::default()), fastrand::Rng::with_seed(7), Instant::now());
    loop {
        (0..ACTIONS).for_each(|_| act(&mut window, &mut random));
        window.viewer().renderer().gpu().health().unwrap();
        assert!(window.camera().eye.is_finite());
        println!("{:4} s: {}", start.elapsed().as_secs(), resident_memory().unwrap_or_default());
        if start.elapsed() > soak {
            break;
        }
        // Each round starts as small as the first, so that the memory of one compares with another's.
        while window.scene().history().can_undo() {
            (0..2).for_each(|_| window.press(Modifiers::NONE, Key::Escape));
            window.press(Modifiers::COMMAND, Key::Z);
        }
    }
}

fn act(window: &mut Window, random: &mut fastrand::Rng) {
    if window.0.query_by_label("Path").is_some() {
        return window.press(Modifiers::NONE, Key::Escape);
    }
    // Keys would otherwise walk the focus to a control that is avoided, and press it.
    window.0.ctx.memory_mut(|memory| memory.stop_text_input());
    let spread = vec2(random.f32() - 0.5, random.f32() - 0.5) * 200.0;
    let in_view = Pos2::new(500.0, 380.0) + spread;
    let roles = [Role::Button, Role::Tab, Role::TextInput, Role::MultilineTextInput, Role::Slider];
    let controls = window.0.query_all_by(|node| roles.contains(&node.role()) && !node.is_disabled());
    let controls = controls.filter(|node| !AVOIDED.contains(&&*node.accesskit_node().label().unwrap_or_default()));
    let control = random.choice(controls.collect::<Vec<_>>()).unwrap();
    match (random.u8(0..12), control.accesskit_node().role()) {
        (0, _) => window.click_at(in_view),
        (1, _) => window.drag(in_view, spread),
        (2, _) => window.scroll_at(in_view, 8.0 * spread.x),
        (3, _) => window.press(Modifiers::NONE, random.choice(KEYS).unwrap()),
        (_, Role::TextInput | Role::MultilineTextInput) => {
            let label = control.accesskit_node().label().unwrap();
            control.focus();
            window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
            window.0.event(Event::Text(if label == "Count" { "300" } else { random.choice(TEXTS).unwrap() }.into()));
            window.press(Modifiers::NONE, Key::Enter);
        }
        // By identity rather than by place, which a change of layout could give to a control that is avoided.
        _ => {
            control.click_accesskit();
            window.0.run_steps(2);
        }
    }
}

/// Where the system says.
fn resident_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find(|line| line.starts_with("VmRSS")).map(String::from)
}

//! The event loop: it feeds input to the [`Viewer`], and draws only when something asks for a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::ViewportId;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Theme, Window, WindowId};

use super::screen::{Painted, Screen};
use super::{Viewer, ViewerError, ViewerOptions};
use crate::scene::{Recovery, Scene};

/// After sleep, a driver may need a while before it gives a device again.
const REOPEN_EVERY: Duration = Duration::from_secs(1);

/// What other threads ask of the window.
enum Request {
    FrameAt(Instant),
    Stop,
}

/// `connect` is given a way to end the window from any thread. Nobody is asked then, and unsaved work is left for
/// recovery.
pub(crate) fn run_stoppable(
    scene: Scene,
    options: ViewerOptions,
    connect: impl FnOnce(Box<dyn Fn() + Send + Sync>),
) -> Result<(), ViewerError> {
    let event_loop = EventLoop::with_user_event().build().map_err(|error| match error {
        winit::error::EventLoopError::Os(_) => ViewerError::NoDisplay,
        other => refused(other),
    })?;
    let (context, proxy) = (egui::Context::default(), event_loop.create_proxy());
    let stopper = proxy.clone();
    connect(Box::new(move || _ = stopper.send_event(Request::Stop)));
    context.set_request_repaint_callback(move |request| {
        if let Some(due) = Instant::now().checked_add(request.delay) {
            _ = proxy.send_event(Request::FrameAt(due));
        }
    });
    let mut app = App { context, waiting: Some((scene, options)), shell: None, next_frame: None, result: Ok(()) };
    event_loop.run_app(&mut app).map_err(refused)?;
    app.result
}

fn refused(error: impl ToString) -> ViewerError {
    ViewerError::Window(error.to_string())
}

struct App {
    context: egui::Context,
    /// What to show, until there is a window for it.
    waiting: Option<(Scene, ViewerOptions)>,
    shell: Option<Shell>,
    next_frame: Option<Instant>,
    result: Result<(), ViewerError>,
}

impl ApplicationHandler<Request> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((scene, options)) = self.waiting.take() else { return };
        match Shell::open(event_loop, &self.context, scene, options) {
            Ok(shell) => self.shell = Some(shell),
            Err(error) => {
                self.result = Err(error);
                event_loop.exit();
            }
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, request: Request) {
        match request {
            Request::FrameAt(due) => self.next_frame = Some(self.next_frame.map_or(due, |next| next.min(due))),
            Request::Stop => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shell) = &mut self.shell else { return };
        match event {
            WindowEvent::RedrawRequested => self.next_frame = shell.frame(event_loop),
            WindowEvent::CloseRequested => {
                shell.viewer.request_close();
                // The question about unsaved changes must be seen, and without a screen it cannot be asked.
                shell.window.set_minimized(false);
                shell.window.request_redraw();
                if shell.screen.is_none() {
                    event_loop.exit();
                }
            }
            _ if shell.input.on_window_event(&shell.window, &event).repaint => shell.window.request_redraw(),
            _ => {}
        }
        if shell.viewer.is_closed() {
            event_loop.exit();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let is_due = self.next_frame.take_if(|due| *due <= Instant::now()).is_some();
        if is_due && let Some(shell) = &self.shell {
            shell.window.request_redraw();
        }
        event_loop.set_control_flow(self.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the connection to the display does.
        if let Some(shell) = self.shell.take() {
            self.result = shell.viewer.finish();
        }
    }
}

struct Shell {
    viewer: Viewer,
    /// `None` from the loss of a device until there is a new one.
    screen: Option<Screen>,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
}

impl Shell {
    fn open(
        event_loop: &ActiveEventLoop,
        context: &egui::Context,
        scene: Scene,
        options: ViewerOptions,
    ) -> Result<Self, ViewerError> {
        let attributes = Window::default_attributes()
            .with_title("geoswarm")
            .with_theme(Some(Theme::Dark))
            .with_inner_size(LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes).map_err(refused)?);
        let screen = Screen::open(&window, &event_loop.owned_display_handle())?;
        let (scale, max_side_px) = (window.scale_factor() as f32, screen.max_side_px() as usize);
        let input =
            egui_winit::State::new(context.clone(), ViewportId::ROOT, &window, Some(scale), None, Some(max_side_px));
        let mut viewer = Viewer::new(context, &screen.gpu, scene, options);
        if let Some(folder) = Recovery::usual_folder() {
            viewer.recover_in(context, folder);
        }
        window.request_redraw();
        Ok(Self { viewer, screen: Some(screen), input, window, title: String::new() })
    }

    /// Draws a frame. Returns when to try again, if it could not.
    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true) {
            return None;
        }
        let context = self.input.egui_ctx().clone();
        // The old surface must go first: a window can have only one.
        self.screen.take_if(|screen| screen.gpu.health().is_err());
        if self.screen.is_none() {
            self.screen = Screen::open(&self.window, &event_loop.owned_display_handle()).ok();
            if let Some(screen) = &mut self.screen {
                screen.painter.restore_glyphs(&context);
                self.viewer.replace_gpu(&screen.gpu);
            }
        }
        let Some(screen) = &mut self.screen else { return Some(Instant::now() + REOPEN_EVERY) };

        let output = context.run_ui(self.input.take_egui_input(&self.window), |ui| self.viewer.ui(ui));
        self.input.handle_platform_output(&self.window, output.platform_output);
        let title = self.viewer.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        screen.painter.update_textures(output.textures_delta);
        let descriptor = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [size.width, size.height].map(|side| side.min(screen.max_side_px())),
            pixels_per_point: output.pixels_per_point,
        };
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        match screen.paint(&self.window, &descriptor, self.viewer.picture(), &shapes) {
            Painted::Done if screen.gpu.health().is_ok() => return None,
            Painted::TryAgain => {}
            Painted::Done | Painted::Lost => self.screen = None,
        }
        Some(Instant::now())
    }
}

//! The program itself, run as a user runs it.

mod bad_input;
mod data;
mod golden;
mod hints;
mod outputs;
mod rendering;
mod shows;
mod verdicts;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

/// A folder to work in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split at its spaces. A word that starts with `data:` is a file of the test data.
    fn command(&self, line: &str) -> Command {
        let words = line.split(' ').map(|word| word.strip_prefix("data:").map_or_else(|| word.into(), crate::data));
        let mut command = Command::new(env!("CARGO_BIN_EXE_geoswarm"));
        command.args(words).current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    fn succeed(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "{line}: {}", ran.stderr);
        ran
    }

    fn json(&self, line: &str) -> Value {
        self.succeed(&format!("{line} --json")).json()
    }
}

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code(), stdout, stderr }
    }
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        let is_clear = self.stderr.starts_with("error: ") && self.stderr.contains(cause);
        assert!(self.status == Some(2) && is_clear && self.stderr.lines().count() == 1, "{cause}: {self:?}");
        assert_eq!(self.stdout, "");
    }
}

/// Compares numbers, or arrays of them.
#[track_caller]
fn assert_near(found: &Value, expected: &Value, tolerance: f64) {
    let numbers = |value: &Value| -> Vec<f64> {
        value.as_f64().map_or_else(|| serde_json::from_value(value.clone()).unwrap(), |number| vec![number])
    };
    let (a, b) = (numbers(found), numbers(expected));
    let is_near = a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found} is not within {tolerance} of {expected}");
}

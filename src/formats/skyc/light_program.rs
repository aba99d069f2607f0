//! Skybrush's light programs: bytes of commands that set, fade, wait and loop.

use std::collections::HashMap;

use crate::formats::FormatError;
use crate::show::Lights;

/// How deeply the loops of a light program may nest. Drones manage four levels.
const MAX_LOOP_DEPTH: usize = 8;
/// The most changes of colour in one drone's light program; for writing, with its loops written out.
pub(in crate::formats) const MAX_LIGHT_KEYS: usize = 2_000_000;

const TICKS_PER_S: f64 = 50.0;

const END: u8 = 0x00;
const NOTHING: u8 = 0x01;
const HOLD: u8 = 0x02;
const HOLD_UNTIL: u8 = 0x03;
/// `SET` and `FADE` take red, green and blue. The three codes after each are for a grey, black and white.
const SET: u8 = 0x04;
const FADE: u8 = 0x08;
const LOOP: u8 = 0x0C;
const END_LOOP: u8 = 0x0D;
const RESET_CLOCK: u8 = 0x0E;
const SET_FROM_REMOTE: u8 = 0x10;
const FADE_FROM_REMOTE: u8 = 0x11;
const JUMP: u8 = 0x12;
const ARM_JUMP: u8 = 0x13;
const SWITCH_PYRO: u8 = 0x14;
const SET_PYRO: u8 = 0x15;

/// A loop's first round can start from another colour or wait for the clock, but every later one is like the
/// second. So two rounds are run, and the rest are noted as a repeat.
struct Loop {
    body: usize,
    /// 0 is for ever.
    rounds: u8,
    /// When it began, and how often the clock had been reset by then.
    second_round: Option<(f64, u64)>,
}

#[derive(Default)]
struct Player<'a> {
    program: &'a [u8],
    next: usize,
    /// In ticks, like the other times here.
    now: f64,
    clock_start: f64,
    clock_resets: u64,
    colour: [u8; 3],
    loops: Vec<Loop>,
    /// How often each jump was taken, and when last. One that is taken again is an endless loop.
    jumps: HashMap<usize, (u8, f64)>,
    lights: Lights,
    highest_command: u8,
}

/// What a program does.
pub(super) struct Decoded {
    pub lights: Lights,
    /// How many commands were run to find that.
    pub commands: usize,
    /// Whether it only sets, fades and waits, so that `lights` describe it fully.
    pub is_plain: bool,
    pub fires_pyro: bool,
}

pub(super) fn fires_pyro(program: &[u8]) -> bool {
    decode(program).is_ok_and(|decoded| decoded.fires_pyro)
}

pub(super) fn decode(program: &[u8]) -> Result<Decoded, FormatError> {
    let mut player = Player { program, lights: Lights::steady([0; 3]), ..Player::default() };
    let max_commands = (64 * program.len()).min(4 * MAX_LIGHT_KEYS) + 4096;
    for commands in 0..max_commands {
        let at = player.next;
        if !player.step().map_err(|error| error.at(format_args!("byte {at} of the light program")))? {
            player.lights.shrink_to_fit();
            let (is_plain, fires_pyro) = (player.highest_command < LOOP, player.highest_command >= SWITCH_PYRO);
            return Ok(Decoded { lights: player.lights, commands, is_plain, fires_pyro });
        }
        FormatError::check_limit(player.lights.keys().len(), MAX_LIGHT_KEYS, "changes of colour")?;
    }
    Err(FormatError::too_large("commands run in a light program of this size", max_commands as u64))
}

impl Player<'_> {
    /// Runs one command. Returns false when the program has ended, or will only repeat itself.
    fn step(&mut self) -> Result<bool, FormatError> {
        let Ok(command) = self.byte() else { return Ok(false) };
        self.highest_command = self.highest_command.max(command);
        match command {
            END => return Ok(false),
            NOTHING => {}
            HOLD => self.change(self.colour, true)?,
            HOLD_UNTIL => {
                let ticks = self.varint()?;
                self.pass_to(self.clock_start + ticks);
            }
            SET..LOOP => {
                let colour = match command % 4 {
                    0 => [self.byte()?, self.byte()?, self.byte()?],
                    1 => [self.byte()?; 3],
                    2 => [0; 3],
                    _ => [255; 3],
                };
                self.change(colour, command >= FADE)?;
            }
            LOOP => {
                FormatError::check_limit(self.loops.len() + 1, MAX_LOOP_DEPTH, "loops inside each other")?;
                let rounds = self.byte()?;
                self.loops.push(Loop { body: self.next, rounds, second_round: None });
            }
            END_LOOP => match self.loops.pop() {
                Some(first @ Loop { second_round: None, .. }) if first.rounds != 1 => {
                    self.next = first.body;
                    self.loops.push(Loop { second_round: Some((self.now, self.clock_resets)), ..first });
                }
                Some(Loop { second_round: Some((since, resets)), rounds, .. }) => {
                    let skipped = self.repeat(since, rounds)?;
                    self.clock_start += if self.clock_resets > resets { skipped } else { 0.0 };
                    return Ok(rounds != 0);
                }
                _ => {}
            },
            RESET_CLOCK => (self.clock_start, self.clock_resets) = (self.now, self.clock_resets + 1),
            // There is no remote control here, and without one the channels read black.
            SET_FROM_REMOTE | FADE_FROM_REMOTE => {
                self.next += 3;
                self.change([0; 3], command == FADE_FROM_REMOTE)?;
            }
            JUMP => {
                let from = self.next;
                self.next = self.varint()? as usize;
                self.loops.clear();
                let (visits, last_visit) = self.jumps.entry(from).or_default();
                let since = std::mem::replace(last_visit, self.now);
                *visits += 1;
                if *visits == 3 {
                    return self.repeat(since, 0).map(|_| false);
                }
            }
            ARM_JUMP => {
                if self.byte()? & 0x30 != 0 {
                    self.varint()?;
                }
            }
            SWITCH_PYRO | SET_PYRO => self.next += 1,
            _ => return Err(FormatError::invalid(format_args!("{command:#04x} is not a command"))),
        }
        Ok(true)
    }

    fn change(&mut self, colour: [u8; 3], fades: bool) -> Result<(), FormatError> {
        let duration = self.varint()?;
        if !fades && colour != self.colour {
            self.lights.fade_to(self.now / TICKS_PER_S, colour);
        }
        self.colour = colour;
        self.pass_to(self.now + duration);
        Ok(())
    }

    fn pass_to(&mut self, ticks: f64) {
        self.now = self.now.max(ticks);
        self.lights.fade_to(self.now / TICKS_PER_S, self.colour);
    }

    /// Repeats the round that began at `since`, to make `rounds` in all. Returns how long that takes.
    fn repeat(&mut self, since: f64, rounds: u8) -> Result<f64, FormatError> {
        if rounds == 0 && since == self.now {
            return Err(FormatError::invalid("this loops for ever without time passing"));
        }
        let skipped = if rounds == 0 { f64::INFINITY } else { f64::from(rounds - 2) * (self.now - since) };
        self.lights.repeat(since / TICKS_PER_S, self.now / TICKS_PER_S, (self.now + skipped) / TICKS_PER_S);
        self.now += skipped;
        Ok(skipped)
    }

    fn byte(&mut self) -> Result<u8, FormatError> {
        let byte = self.program.get(self.next).ok_or_else(|| FormatError::invalid("the last command is cut short"))?;
        self.next += 1;
        Ok(*byte)
    }

    fn varint(&mut self) -> Result<f64, FormatError> {
        let mut value = 0u64;
        for shift in (0..35).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(value as f64);
            }
        }
        Err(FormatError::invalid("a number is longer than five bytes"))
    }
}

/// A program for lights without loops, in the commands that every player agrees on.
pub(in crate::formats) fn encode(plain: &Lights) -> Vec<u8> {
    let mut program = Vec::new();
    let mut command = |command: u8, operands: &[u8], mut ticks: u32| {
        program.push(command);
        program.extend(operands);
        while ticks >= 0x80 {
            program.push(ticks as u8 | 0x80);
            ticks >>= 7;
        }
        program.push(ticks as u8);
    };
    let (mut now, mut lit) = (0, plain.keys().next().map_or([255; 3], |key| key.1));
    command(SET, &lit, 0);
    for (time_s, colour) in plain.keys() {
        // Rounding the time, rather than the duration, keeps errors from adding up.
        let then = (time_s * TICKS_PER_S).round() as u32;
        match (then - now, colour == lit) {
            (0, true) => {}
            (0, false) => command(SET, &colour, 0),
            (ticks, true) => command(HOLD, &[], ticks),
            (ticks, false) => command(FADE, &colour, ticks),
        }
        (now, lit) = (then, colour);
    }
    // Some players run on past a last fade.
    command(SET, &lit, 1);
    program.push(END);
    program
}

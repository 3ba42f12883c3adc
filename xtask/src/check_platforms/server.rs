//! Programs that run beside a check, such as display servers.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};

/// A process that is killed when this is dropped.
pub struct Running {
    pub child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().context("it has a pipe")?).lines();
        Ok(Self { child, lines })
    }

    /// The next line that it prints.
    pub fn line(&mut self) -> Result<String> {
        Ok(self.lines.next().context("the program has ended too early")??)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Result};

/// A buffer that is replaced, without its content, when another size is asked for.
pub(crate) struct Resizable {
    name: &'static str,
    buffer: Option<Buffer>,
    /// It lasts until the next call, since a frame of several submissions may still read it in a later one.
    replaced: Option<Buffer>,
}

impl Resizable {
    pub const fn new(name: &'static str) -> Self {
        Self { name, buffer: None, replaced: None }
    }

    /// 0 if there is none.
    pub fn address(&self) -> Address {
        self.buffer.as_ref().map_or(0, Buffer::address)
    }

    /// A size of 0 frees it, and gives an address of 0.
    pub fn resize(&mut self, device: &Device, bytes: usize) -> Result<Address> {
        self.replaced = self.buffer.take_if(|buffer| buffer.size() != bytes);
        if self.buffer.is_none() && bytes > 0 {
            self.buffer = Some(Buffer::new(device, self.name, bytes, Memory::Gpu)?);
        }
        Ok(self.address())
    }

    /// The same, but it never shrinks.
    pub fn at_least(&mut self, device: &Device, bytes: usize) -> Result<Address> {
        self.resize(device, bytes.max(self.buffer.as_ref().map_or(0, Buffer::size)))
    }
}

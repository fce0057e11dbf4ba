use crate::{Error, Result, Signature};

/// The most shared memory that a block can have, static and dynamic together, as on sm_90.
pub const MAX_SHARED_BYTES: u32 = 227 * 1024;
pub(crate) const MAX_BLOCK_THREADS: u32 = 1024;
pub(crate) const WARP_SIZE: usize = 32;
const MAX_BLOCKS: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
const MAX_THREADS: [u32; 3] = [1024, 1024, 64];

/// One call of a kernel. The arrays hold x, y and z.
#[derive(Clone, Debug)]
pub struct Launch<'a> {
    /// The kernel's name in the PTX.
    pub symbol: &'a str,
    /// Its name in findings.
    pub name: &'a str,
    /// The number of blocks; at most 2³² − 1 in all.
    pub blocks: [u32; 3],
    /// The number of threads in each block.
    pub threads: [u32; 3],
    /// The size of each block's dynamic shared memory.
    pub shared_bytes: u32,
    /// The bytes of each of the kernel's parameters.
    pub parameters: &'a [&'a [u8]],
    /// What is known of the pointers among those. Others are held to their whole allocation.
    pub arguments: &'a [Argument],
}

/// What a pointer among a launch's parameters may reach. Pointers that derive from it are held to
/// these bytes, even where another argument adjoins them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its name in findings.
    pub name: String,
    /// The position of the parameter that holds the pointer.
    pub parameter: usize,
    /// Where the pointer is within that parameter.
    pub offset: usize,
    /// How many bytes it points to.
    pub size: u64,
    /// Whether those have no padding, so that the launch must leave no unwritten bit in them.
    pub scalars: bool,
}

impl<'a> Launch<'a> {
    /// A launch without dynamic shared memory, of whose pointers nothing is known.
    pub fn new(
        symbol: &'a str,
        blocks: [u32; 3],
        threads: [u32; 3],
        parameters: &'a [&'a [u8]],
    ) -> Self {
        let arguments = &[];
        Launch { symbol, name: symbol, blocks, threads, shared_bytes: 0, parameters, arguments }
    }

    pub(crate) fn block_count(&self) -> u64 {
        self.blocks.iter().map(|&count| u64::from(count)).product()
    }

    pub(crate) fn block_threads(&self) -> u32 {
        self.threads.iter().product()
    }

    /// The address that `argument` names, if the parameters have a pointer there.
    pub(crate) fn pointer(&self, argument: &Argument) -> Option<u64> {
        let bytes = self.parameters.get(argument.parameter)?.get(argument.offset..)?;
        Some(u64::from_le_bytes(*bytes.first_chunk()?))
    }

    pub(crate) fn check(&self, signature: &Signature) -> Result<()> {
        let refuse = |why: String| Err(Error::Launch(format!("kernel `{}`: {why}", self.name)));
        let Launch { blocks, threads, .. } = *self;
        let fits =
            |size: [u32; 3], most: [u32; 3]| (0..3).all(|i| (1..=most[i]).contains(&size[i]));
        if !fits(blocks, MAX_BLOCKS) || self.block_count() > u32::MAX.into() {
            return refuse(format!(
                "{blocks:?} blocks are not from 1 to {MAX_BLOCKS:?}, and at most {} in all",
                u32::MAX
            ));
        }
        if !fits(threads, MAX_THREADS) || self.block_threads() > signature.max_threads {
            return refuse(format!(
                "{threads:?} threads are not from 1 to {MAX_THREADS:?}, and at most {} in all",
                signature.max_threads
            ));
        }
        if let Some(required) = signature.required_threads.filter(|&shape| shape != threads) {
            return refuse(format!("it requires blocks of {required:?} threads, not {threads:?}"));
        }
        let shared = u64::from(signature.static_shared_bytes) + u64::from(self.shared_bytes);
        if shared > MAX_SHARED_BYTES.into() {
            return refuse(format!("{shared} bytes of shared memory exceed {MAX_SHARED_BYTES}"));
        }
        let sizes: Vec<_> = self.parameters.iter().map(|bytes| bytes.len()).collect();
        if sizes != signature.parameter_sizes {
            let expected = &signature.parameter_sizes;
            return refuse(format!("its parameters have {expected:?} bytes, not {sizes:?}"));
        }
        match self.arguments.iter().find(|argument| self.pointer(argument).is_none()) {
            Some(argument) => refuse(format!("no parameter holds the pointer `{}`", argument.name)),
            None => Ok(()),
        }
    }
}

/// The x, y and z of the `number`th of `size`, where x changes fastest.
pub(crate) fn coordinates(number: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [number % width, number / width % height, number / width / height]
}

//! What one warp's access to memory costs.

use super::locate::Pointer;
use super::{Lanes, first};
use crate::Counters;
use crate::launch::WARP_SIZE;
use crate::program::{Access, Address};
use crate::types::{Space, low_bits};

const SECTOR_BYTES: u64 = 32;
const BANKS: usize = 32;
const BANK_BYTES: u64 = 4;

pub struct Traffic {
    /// Of each lane's access. It is aligned, so it lies in one sector.
    bytes: u64,
    /// Not for parameters and constants, which have registers and a cache of their own on a GPU.
    counts: bool,
    addresses: [u64; WARP_SIZE],
    /// The lanes that went to each space.
    global: u32,
    shared: u32,
    local: u32,
}

impl Traffic {
    pub fn new(access: &Access) -> Traffic {
        let counts = !matches!(
            access.address,
            Address::Pointer { space: Space::Parameter | Space::Constant, .. }
        );
        let addresses = [0; WARP_SIZE];
        Traffic { bytes: access.bytes, counts, addresses, global: 0, shared: 0, local: 0 }
    }

    pub fn add(&mut self, lane: usize, pointer: Pointer) {
        self.addresses[lane] = pointer.address;
        match pointer.space {
            Space::Global if self.counts => self.global |= 1 << lane,
            Space::Shared => self.shared |= 1 << lane,
            Space::Local if self.counts => self.local |= 1 << lane,
            _ => {}
        }
    }

    pub fn count_load(&self, counters: &mut Counters) {
        counters.global_load_sectors += self.sectors();
        counters.bank_conflicts += self.bank_conflicts();
        counters.local_load_bytes += self.bytes * u64::from(self.local.count_ones());
    }

    pub fn count_store(&self, counters: &mut Counters) {
        counters.global_store_sectors += self.sectors();
        counters.bank_conflicts += self.bank_conflicts();
        counters.local_store_bytes += self.bytes * u64::from(self.local.count_ones());
    }

    /// One of `lanes` for each piece of `size` bytes that they reach.
    fn distinct(&self, lanes: u32, size: u64) -> u32 {
        let piece = |lane: usize| self.addresses[lane] / size;
        let (mut distinct, mut highest) = (lanes & lanes.wrapping_neg(), 0);
        if lanes != 0 {
            highest = piece(first(lanes));
        }
        for lane in Lanes(lanes & !distinct) {
            // Addresses mostly rise with the lanes, and then there is nothing to search.
            let own = piece(lane);
            if own > highest || (own < highest && Lanes(distinct).all(|other| piece(other) != own))
            {
                distinct |= 1 << lane;
                highest = highest.max(own);
            }
        }
        distinct
    }

    fn sectors(&self) -> u64 {
        self.distinct(self.global, SECTOR_BYTES).count_ones().into()
    }

    /// A pass moves 128 bytes, so wide accesses take one for each half or quarter of the warp.
    fn bank_conflicts(&self) -> u64 {
        if self.shared == 0 {
            return 0;
        }
        let (lanes_in_pass, mut conflicts) = (BANKS / self.bytes.div_ceil(BANK_BYTES) as usize, 0);
        for start in (0..WARP_SIZE).step_by(lanes_in_pass) {
            let lanes = self.shared & (low_bits(lanes_in_pass as u32) << start) as u32;
            let mut words = [0_u8; BANKS];
            for lane in Lanes(self.distinct(lanes, BANK_BYTES)) {
                words[(self.addresses[lane] / BANK_BYTES) as usize % BANKS] += 1;
            }
            conflicts += u64::from(words.into_iter().max().unwrap_or(0).saturating_sub(1));
        }
        conflicts
    }
}

//! The inner loop: dot products of a few queries' codes with a strip's.

use fearless_simd::Level;

/// A *strip* is this many points, whose codes are stored side by side: two 256-bit registers of pairs.
pub const STRIP: usize = 16;

/// A code's coordinates on two axes. Processors multiply and add such pairs in one step.
pub type CodePair = [i16; 2];

/// A strip's pairs for two axes. It fills a cache line, so no load straddles two.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct CodeLine(pub [CodePair; STRIP]);

/// For each query of a `team`, its dot product with each point of the `strip`.
#[inline(always)]
pub fn dots<const TEAM: usize>(
    level: Level,
    team: &[[CodePair; TEAM]],
    strip: &[CodeLine],
) -> [[i32; STRIP]; TEAM] {
    #[cfg(target_arch = "x86_64")]
    if let Level::Avx512(avx512) = level {
        return with_avx512(avx512, team, strip);
    } else if let Some(avx2) = level.as_avx2() {
        return with_avx2(avx2, team, strip);
    }
    let _ = level;
    let mut sums = [[0; STRIP]; TEAM];
    for (queries, CodeLine(points)) in team.iter().zip(strip) {
        for (sums, [a, b]) in sums.iter_mut().zip(queries) {
            for (sum, [x, y]) in sums.iter_mut().zip(points) {
                *sum += i32::from(*a) * i32::from(*x) + i32::from(*b) * i32::from(*y);
            }
        }
    }
    sums
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn with_avx2<const TEAM: usize>(
        _avx2: Avx2,
        team: &[[CodePair; TEAM]],
        strip: &[CodeLine],
    ) -> [[i32; STRIP]; TEAM] {
        use std::arch::x86_64::*;
        let mut sums = [[_mm256_setzero_si256(); 2]; TEAM];
        for (queries, CodeLine(points)) in team.iter().zip(strip) {
            let points: [__m256i; 2] = bytemuck::cast(*points);
            for (sums, query) in sums.iter_mut().zip(queries) {
                let query = _mm256_set1_epi32(bytemuck::cast(*query));
                for (sum, points) in sums.iter_mut().zip(points) {
                    *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(query, points));
                }
            }
        }
        let mut dots = [[0; STRIP]; TEAM];
        dots.iter_mut().zip(sums).for_each(|(dots, sums)| *dots = bytemuck::cast(sums));
        dots
    }
);

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn with_avx512<const TEAM: usize>(
        avx512: Avx512,
        team: &[[CodePair; TEAM]],
        strip: &[CodeLine],
    ) -> [[i32; STRIP]; TEAM] {
        use fearless_simd::{i32x16, prelude::*};
        use std::arch::x86_64::*;
        let mut sums = [_mm512_setzero_si512(); TEAM];
        for (queries, CodeLine(points)) in team.iter().zip(strip) {
            let points = i32x16::load_array(avx512, bytemuck::cast(*points)).into();
            for (sum, query) in sums.iter_mut().zip(queries) {
                let query = _mm512_set1_epi32(bytemuck::cast(*query));
                *sum = _mm512_add_epi32(*sum, _mm512_madd_epi16(query, points));
            }
        }
        let mut dots = [[0; STRIP]; TEAM];
        for (dots, sum) in dots.iter_mut().zip(sums) {
            *dots = i32x16::simd_from(avx512, sum).to_array();
        }
        dots
    }
);

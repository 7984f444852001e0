// The moduli, and all that follows from them. The compiler works the tables out.
#pragma once

#include "cuda/number.cuh"

#include <cstdint>

namespace int8 {

// Logarithms to base 2 are integers, in this many parts of a bit.
constexpr int BIT = 256;

// The largest coprime numbers whose residues fit in a byte, and the largest of those that have a square root of -1.
constexpr unsigned REAL_MODULI[] = {256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217,
                                    211, 199, 197, 193, 191, 181, 179, 173, 167, 163, 157, 151};
constexpr unsigned COMPLEX_MODULI[] = {241, 233, 229, 221, 205, 197, 193, 181, 173, 157,
                                       149, 137, 113, 109, 101, 97,  89,  73,  61,  53};
constexpr int MAX_MODULI = 24, MAX_WORDS = 3, MAX_LIMBS = 12;

template <bool COMPLEX> constexpr int MODULUS_COUNT = COMPLEX ? 20 : MAX_MODULI;

constexpr unsigned modulus_at(bool complex, int index)
{
    return complex ? COMPLEX_MODULI[index] : REAL_MODULI[index];
}

constexpr unsigned root_of_minus_one(unsigned p)
{
    unsigned x = 1;
    while (x * x % p != p - 1)
        x++;
    return x;
}

// ---- Taking residues ----

struct Modulus {
    unsigned value;
    float inverse; // rounded up
    // What each byte of an integer counts for, for a real part and for an imaginary one.
    unsigned weights[2][MAX_WORDS];
    // What undoes the bias of an integer of 1, 2 or 3 words, whose top bit has been flipped to make it unsigned.
    unsigned offsets[2][MAX_WORDS];

    // `number` is below 2^22, and so is the bit pattern of a subnormal float, which a multiplication divides exactly.
    __device__ unsigned reduce(unsigned number) const
    {
        return number - __float_as_uint(__fmul_rd(__uint_as_float(number), inverse)) * value;
    }
};

constexpr Modulus describe_modulus(unsigned p, bool complex)
{
    // 24 bits of the inverse, rounded up, are exact in a float.
    uint64_t scale = 1 << 23;
    while (scale / p < 1 << 23)
        scale *= 2;
    Modulus m{p, float((scale + p - 1) / p) / float(scale), {}, {}};
    for (int part = 0; part <= int(complex); part++) {
        unsigned weight = part ? root_of_minus_one(p) : 1;
        for (int byte = 0; byte < 4 * MAX_WORDS; byte++, weight = weight * 256 % p) {
            m.weights[part][byte / 4] |= weight << byte % 4 * 8;
            m.offsets[part][byte / 4] = p - weight * 128 % p;
        }
    }
    return m;
}

struct Moduli {
    Modulus each[MAX_MODULI];
};

template <bool COMPLEX> constexpr Moduli describe_moduli()
{
    Moduli all{};
    for (int i = 0; i < MODULUS_COUNT<COMPLEX>; i++)
        all.each[i] = describe_modulus(modulus_at(COMPLEX, i), COMPLEX);
    return all;
}

template <bool COMPLEX> constexpr Moduli ALL_MODULI = describe_moduli<COMPLEX>();

// ---- The Chinese remainder theorem ----

constexpr int floor_log2(double x)
{
    int log = 0;
    for (; x >= 2; x /= 2)
        log += BIT;
    for (int bit = BIT / 2; bit > 0; bit /= 2)
        if ((x *= x) >= 2)
            x /= 2, log += bit;
    return log;
}

constexpr double product_of_moduli(bool complex, int count)
{
    double product = 1;
    for (int i = 0; i < count; i++)
        product *= modulus_at(complex, i);
    return product;
}

// The 16-bit limbs of that product, P.
template <bool COMPLEX, int COUNT>
constexpr int LIMBS_FOR = floor_log2(product_of_moduli(COMPLEX, COUNT)) / BIT / 16 + 1;

// log2 of the largest sum that can be rebuilt. That would be P / 2, but the multiple of P to take away is found from
// 16-bit fractions, each off by up to half a unit.
constexpr int capacity_of(bool complex, int count)
{
    return floor_log2(product_of_moduli(complex, count) * (0.5 - (complex ? 2 : 1) * count * 255 * 0x1p-17));
}

struct Capacities {
    int of[MAX_MODULI + 1];
};

template <bool COMPLEX> constexpr Capacities list_capacities()
{
    Capacities all{};
    for (int count = 1; count <= MODULUS_COUNT<COMPLEX>; count++)
        all.of[count] = capacity_of(COMPLEX, count);
    return all;
}

// A sum is the sum of its planes' residues times their weights, less a multiple of P. A word holds a 16-bit limb of
// the weights of two planes. The first is their fractions of P.
template <bool COMPLEX> struct alignas(16) Basis {
    static constexpr int PARTS = COMPLEX ? 2 : 1, PAIRS = MODULUS_COUNT<COMPLEX> * PARTS / 2;
    unsigned weights[PARTS][PAIRS][16];
    unsigned whole[16]; // P, after an unused word

    // Gives a plane the weight that is `residue` modulo p, and 0 modulo the others.
    constexpr void set(int part, int plane, unsigned p, unsigned residue)
    {
        unsigned others[1 + MAX_LIMBS] = {}, rest = 0, others_modulo_p = 0;
        for (int limb = MAX_LIMBS; limb > 0; limb--) {
            rest = rest << 16 | whole[limb];
            others[limb] = rest / p, rest %= p;
            others_modulo_p = (others_modulo_p << 16 | others[limb]) % p;
        }
        unsigned inverse = 1;
        for (unsigned a = others_modulo_p, b = p, next = 0; b > 0;) {
            const unsigned quotient = a / b, remainder = a % b, factor = (inverse + (p - quotient % p) * next) % p;
            a = b, b = remainder, inverse = next, next = factor;
        }
        const unsigned factor = inverse * residue % p, half = plane % 2 * 16;
        weights[part][plane / 2][0] |= ((factor << 16) + p / 2) / p << half;
        for (unsigned limb = 1, carry = 0; limb <= MAX_LIMBS; limb++, carry >>= 16)
            weights[part][plane / 2][limb] |= ((carry += others[limb] * factor) & 0xffff) << half;
    }
};

template <bool COMPLEX> struct Bases {
    Basis<COMPLEX> of[MODULUS_COUNT<COMPLEX> + 1];
};

template <bool COMPLEX> constexpr Basis<COMPLEX> find_basis(int count, const Moduli &moduli)
{
    Basis<COMPLEX> basis{{}, {0, 1}};
    for (int i = 0; i < count; i++)
        for (unsigned limb = 1, carry = 0; limb <= MAX_LIMBS; limb++, carry >>= 16)
            basis.whole[limb] = (carry += basis.whole[limb] * moduli.each[i].value) & 0xffff;
    for (int i = 0; i < count; i++) {
        const unsigned p = moduli.each[i].value, half = (p + 1) / 2, root = moduli.each[i].weights[1][0] & 255;
        if constexpr (COMPLEX) {
            // re is half the sum of the two products, and im is half their difference over s, where 1 / s = -s.
            basis.set(0, 2 * i, p, half), basis.set(0, 2 * i + 1, p, half);
            basis.set(1, 2 * i, p, half * (p - root) % p), basis.set(1, 2 * i + 1, p, half * root % p);
        } else {
            basis.set(0, i, p, 1);
        }
    }
    return basis;
}

} // namespace int8

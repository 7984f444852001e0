// How the bands of a chain publish their solutions. A solved entry is its own signal: the mailbox starts with all bits
// set, which is a NaN that is never posted.
#pragma once

#include "cuda/number.cuh"

#include <cstring>

template <class T> using Word = decltype(magnitude_bits(Real<T>{}));

template <class T> __device__ void post(T *box, T value)
{
    Word<T> words[sizeof(T) / sizeof(Word<T>)];
    memcpy(words, &value, sizeof value);
    volatile Word<T> *to = reinterpret_cast<Word<T> *>(box);
    for (const Word<T> word : words)
        *to++ = word == ~Word<T>{} ? word >> 1 : word;
}

// An entry of the mailbox, as it was at the last look.
template <class T> struct Letter {
    Word<T> words[sizeof(T) / sizeof(Word<T>)];

    __device__ void look(const T *box)
    {
        const volatile Word<T> *from = reinterpret_cast<const Word<T> *>(box);
        for (Word<T> &word : words)
            word = *from++;
    }

    // Waits for the entry, unless it was there already.
    __device__ T collect(const T *box)
    {
        const volatile Word<T> *from = reinterpret_cast<const Word<T> *>(box);
        for (Word<T> &word : words) {
            while (word == ~Word<T>{})
                word = *from;
            from++;
        }
        T value;
        memcpy(&value, words, sizeof value);
        return value;
    }
};

/* Prints fields of datagrams as libibmad reads them. The test defines FIELDS as a list of its field names.
 * Each line of input is a field's place in that list, its size in bytes, its base offset and a datagram in hex. */
#include <infiniband/mad.h>
#include <inttypes.h>
#include <stdio.h>

static const enum MAD_FIELDS fields[] = {FIELDS};

int main(void) {
    unsigned index, size, base;
    while (scanf("%u %u %u ", &index, &size, &base) == 3) {
        uint8_t mad[IB_MAD_SIZE] = {0}, array[IB_MAD_SIZE] = {0};
        if (index >= sizeof fields / sizeof *fields || size > IB_MAD_SIZE || base >= IB_MAD_SIZE) return 1;
        for (int at = 0; at < IB_MAD_SIZE; at++) {
            if (scanf("%2hhx", &mad[at]) != 1) return 1;
        }
        if (size <= 4) {
            printf("%" PRIu32, mad_get_field(mad, (int)base, fields[index]));
        } else if (size == 8) {
            printf("%" PRIu64, mad_get_field64(mad, (int)base, fields[index]));
        } else {
            mad_get_array(mad, (int)base, fields[index], array);
            for (unsigned at = 0; at < size; at++) printf("%02x", array[at]);
        }
        putchar('\n');
    }
    return 0;
}

// Opens a scene, changes a parameter, and follows what is drawn, as an engine would.
//
//     gear examples/gear.ron

#include <nestwire.h>
#include <stdio.h>
#include <stdlib.h>

static void check(NestwireScene *scene, NestwireStatus status) {
    if (status != NESTWIRE_STATUS_OK) {
        fprintf(stderr, "%s\n", nestwire_result(scene));
        nestwire_free(scene);
        exit(EXIT_FAILURE);
    }
}

static void draw(NestwireScene *scene) {
    check(scene, nestwire_draw(scene));
    uint64_t gone;
    for (size_t i = 0; (gone = nestwire_removed(scene, i)); i++) {
        printf("  remove batch %llu\n", (unsigned long long)gone);
    }
    const NestwireBatch *batch;
    for (size_t i = 0; (batch = nestwire_batch(scene, i)); i++) {
        if (batch->mesh_changed) {
            printf("  upload %zu triangles of %s\n", batch->mesh->index_count / 3, batch->node);
        }
        if (batch->copies_changed) {
            printf("  place %zu at y = %g\n", batch->copy_count, batch->matrices[13]);
        }
    }
}

int main(int argc, char **argv) {
    NestwireScene *scene = nestwire_new();
    check(scene, nestwire_open(scene, argc > 1 ? argv[1] : "gear.ron"));
    puts("opened");
    draw(scene);

    check(scene, nestwire_set_number(scene, "teeth", 48));
    puts("48 teeth");
    draw(scene);

    check(scene, nestwire_call(scene, "add", "{\"kind\": \"Box\", \"inputs\": {\"position\": [0, 2, 0]}}"));
    printf("added %s\n", nestwire_result(scene));
    draw(scene);

    nestwire_free(scene);
    return EXIT_SUCCESS;
}

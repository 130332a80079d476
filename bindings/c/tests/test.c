// The library as C meets it, with bad input too. Run it in the folder of the examples.

#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <nestwire.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#define OK(call) assert((call) == NESTWIRE_STATUS_OK)
#define JSON(...) #__VA_ARGS__

static bool says(NestwireScene *scene, const char *words) {
    return strstr(nestwire_result(scene), words) != NULL;
}

static void bad_input_is_an_error(void) {
    NestwireScene *scene = nestwire_new();
    assert(nestwire_open(scene, "missing.ron") == NESTWIRE_STATUS_IO && says(scene, "missing.ron"));
    assert(nestwire_open(scene, NULL) == NESTWIRE_STATUS_REFUSED && says(scene, "`path` is null"));
    assert(nestwire_call(scene, "\xff", NULL) == NESTWIRE_STATUS_FORMAT && says(scene, "UTF-8"));
    assert(nestwire_call(scene, "add", "{") == NESTWIRE_STATUS_FORMAT && says(scene, "not JSON"));
    assert(nestwire_call(scene, "add", JSON({"kind": "Bo\u0000x"})) == NESTWIRE_STATUS_NOT_FOUND);
    assert(says(scene, "did you mean `Box`"));
    assert(nestwire_seek(scene, NAN) == NESTWIRE_STATUS_REFUSED && says(scene, "finite"));
    assert(nestwire_set_number(scene, "teeth", 1) == NESTWIRE_STATUS_NOT_FOUND);
    assert(nestwire_add_file(scene, "a.obj", NULL, 1) == NESTWIRE_STATUS_REFUSED);
    assert(nestwire_batch(scene, 0) == NULL && nestwire_removed(scene, 0) == 0);
    nestwire_free(scene);

    assert(nestwire_draw(NULL) == NESTWIRE_STATUS_REFUSED && says(NULL, "null"));
    assert(nestwire_batch(NULL, 0) == NULL && nestwire_removed(NULL, 0) == 0);
    nestwire_cancel(NULL);
    nestwire_free(NULL);
}

static void a_draw_tells_what_changed(void) {
    NestwireScene *scene = nestwire_new();
    OK(nestwire_call(scene, "add", JSON({"kind": "Array", "inputs": {"count": 5}})));
    OK(nestwire_call(scene, "add", JSON({"kind": "Box", "into": "array", "inputs": {"material": [1, 0, 0]}})));
    OK(nestwire_draw(scene));
    const NestwireBatch *batch = nestwire_batch(scene, 0);
    uint64_t id = batch->id;
    uint64_t mesh = batch->mesh->id;
    assert(batch->copy_count == 5 && batch->mesh->index_count == 36 && nestwire_batch(scene, 1) == NULL);
    assert(batch->mesh_changed && batch->copies_changed && batch->material_changed);
    for (size_t i = 0; i < batch->mesh->index_count; i++) {
        assert(fabsf(batch->mesh->positions[3 * batch->mesh->indices[i]]) == 0.5f);
    }

    // What is borrowed outlasts an edit.
    OK(nestwire_call(scene, "set", JSON({"node": "box", "input": "position", "value": [0, 3, 0]})));
    assert(batch->material->base_color[0] == 1 && strcmp(batch->node, "box") == 0);
    OK(nestwire_draw(scene));
    batch = nestwire_batch(scene, 0);
    assert(batch->id == id && batch->mesh->id == mesh && batch->matrices[13] == 3);
    assert(!batch->mesh_changed && batch->copies_changed && !batch->material_changed);

    OK(nestwire_call(scene, "remove", JSON({"node": "box"})));
    OK(nestwire_draw(scene));
    assert(nestwire_batch(scene, 0) == NULL && nestwire_removed(scene, 0) == id && nestwire_removed(scene, 1) == 0);
    nestwire_free(scene);
}

static void a_slider_of_floats_reaches_its_limit(void) {
    NestwireScene *scene = nestwire_new();
    OK(nestwire_call(scene, "add", JSON({"kind": "Parameter", "inputs": {"label": "gap", "max": 0.1}})));
    OK(nestwire_call(scene, "add", JSON({"kind": "Parameter", "inputs": {"label": "lid", "type": "Bool"}})));
    OK(nestwire_set_number(scene, "gap", 0.1f));
    OK(nestwire_set_number(scene, "lid", 1));
    assert(nestwire_set_number(scene, "gap", 0.1001) == NESTWIRE_STATUS_REFUSED);
    OK(nestwire_call(scene, "parameters", NULL));
    assert(says(scene, "\"value\":0.1}") && says(scene, "\"value\":true"));
    nestwire_free(scene);
}

static void add_text(NestwireScene *scene, const char *path, const char *text) {
    OK(nestwire_add_file(scene, path, (const uint8_t *)text, strlen(text)));
}

static void files_come_from_memory(void) {
    NestwireScene *scene = nestwire_new();
    add_text(scene, "pack/a.ron", JSON((version: 2, nodes: {"f": (kind: "File", inputs: (path: "b.obj"))})));
    OK(nestwire_open(scene, "pack/a.ron"));
    assert(nestwire_draw(scene) == NESTWIRE_STATUS_INCOMPLETE && says(scene, "b.obj"));
    add_text(scene, "pack/b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    OK(nestwire_call(scene, "reload", NULL));
    OK(nestwire_draw(scene));
    assert(nestwire_batch(scene, 0)->mesh->vertex_count == 3);
    nestwire_free(scene);
}

static void a_texture_is_its_file(void) {
    NestwireScene *scene = nestwire_new();
    OK(nestwire_call(scene, "add",
                     JSON({"kind": "Box", "inputs": {"material": {"normal_texture": "../docs/gallery/gear.png"}}})));
    OK(nestwire_draw(scene));
    const NestwireBatch *batch = nestwire_batch(scene, 0);
    assert(memcmp(batch->material->normal_texture->image, "\x89PNG", 4) == 0 && !batch->material->base_color_texture);
    assert(batch->mesh->uvs[0] && !batch->mesh->uvs[1] && fabsf(batch->mesh->tangents[3]) == 1);
    nestwire_free(scene);
}

static atomic_bool has_returned;

static void *keep_cancelling(void *scene) {
    while (!has_returned) {
        nestwire_cancel(scene);
        sched_yield();
    }
    return NULL;
}

static void another_thread_can_cancel(void) {
    NestwireScene *scene = nestwire_new();
    OK(nestwire_open(scene, "flag.ron"));
    OK(nestwire_seek(scene, 90000));
    pthread_t thread;
    pthread_create(&thread, NULL, keep_cancelling, scene);
    assert(nestwire_draw(scene) == NESTWIRE_STATUS_CANCELLED);
    has_returned = true;
    pthread_join(thread, NULL);
    OK(nestwire_seek(scene, 0));
    OK(nestwire_draw(scene));
    nestwire_free(scene);
}

int main(void) {
    assert(strlen(nestwire_version()) >= strlen("0.1.0"));
    bad_input_is_an_error();
    a_draw_tells_what_changed();
    a_slider_of_floats_reaches_its_limit();
    files_come_from_memory();
    a_texture_is_its_file();
    another_thread_can_cancel();
    return 0;
}

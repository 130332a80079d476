/* Nestwire's C interface. docs/c.md is its manual. It is generated from src/, as that page says. */

#ifndef NESTWIRE_H
#define NESTWIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What became of a call. After an error nothing has changed, and `nestwire_result` has its message.
typedef enum NestwireStatus {
  // It went well.
  NESTWIRE_STATUS_OK = 0,
  // No error: the draw is done, but some nodes failed and draw nothing. The result names them.
  NESTWIRE_STATUS_INCOMPLETE = 1,
  // It breaks a rule, or Nestwire has a fault.
  NESTWIRE_STATUS_REFUSED = 2,
  // There is no such node, port, kind or method.
  NESTWIRE_STATUS_NOT_FOUND = 3,
  // A value or a wire has the wrong type.
  NESTWIRE_STATUS_TYPE = 4,
  // A node would hold itself, or a result depend on itself.
  NESTWIRE_STATUS_CYCLE = 5,
  // The work would be over a limit.
  NESTWIRE_STATUS_LIMIT = 6,
  // A file or a request is malformed.
  NESTWIRE_STATUS_FORMAT = 7,
  // A file could not be read or written.
  NESTWIRE_STATUS_IO = 8,
  // `nestwire_cancel` has stopped it.
  NESTWIRE_STATUS_CANCELLED = 9,
} NestwireStatus;

// What lies beyond the edge of an image.
typedef enum NestwireWrap {
  NESTWIRE_WRAP_REPEAT,
  NESTWIRE_WRAP_MIRROR,
  NESTWIRE_WRAP_CLAMP,
} NestwireWrap;

// A scene. Any thread may use it, one at a time, and different scenes work side by side.
//
// It has a lock inside, which is why even the functions that change it take it as `const`.
typedef struct NestwireScene NestwireScene;

// The triangles in one material of a mesh, or its lines, or its loose points. Y is up, and the unit is the metre.
typedef struct NestwireMesh {
  // The same in all batches of a scene that draw it, and never used again.
  uint64_t id;
  // 3 for triangles, whose front is their counterclockwise side, 2 for lines and 1 for points.
  uint32_t indices_per_shape;
  size_t index_count;
  const uint32_t *indices;
  size_t vertex_count;
  // Three numbers for each vertex.
  const float *positions;
  // Three for each, or null. Triangles always have them.
  const float *normals;
  // Four for each, as in glTF, or null without a normal map.
  const float *tangents;
  // Two sets of two for each, or null. (0, 0) is an image's top left corner.
  const float *uvs[2];
  // Linear RGBA for each, which multiplies the base colour, or null.
  const float *colors;
} NestwireMesh;

// An image, and how it is sampled.
typedef struct NestwireTexture {
  // A PNG, JPEG or WebP file.
  const uint8_t *image;
  size_t image_length;
  // Which of the mesh's UVs place it.
  uint32_t uv_set;
  // From those to the image, as a 2 by 3 matrix by columns.
  float uv_matrix[6];
  enum NestwireWrap wrap_u;
  enum NestwireWrap wrap_v;
  // Whether it is read as its nearest pixel, and not as a blend.
  bool nearest;
} NestwireTexture;

// glTF's metallic-roughness model. Colours are linear, and each texture, which may be null, multiplies its factor.
typedef struct NestwireMaterial {
  const char *label;
  float base_color[4];
  float metallic;
  float roughness;
  float emissive[3];
  float transmission;
  float ior;
  float normal_scale;
  float occlusion_strength;
  // It is cut away where its opacity is less than this, which is 0 unless it is a mask.
  float alpha_cutoff;
  // Whether its opacity lets what is behind show through.
  bool blends;
  bool double_sided;
  bool unlit;
  const struct NestwireTexture *base_color_texture;
  // Roughness in green, and metallic in blue.
  const struct NestwireTexture *metallic_roughness_texture;
  const struct NestwireTexture *normal_texture;
  const struct NestwireTexture *occlusion_texture;
  const struct NestwireTexture *emissive_texture;
} NestwireMaterial;

// One instanced draw call: the copies of a mesh that a node draws in one material.
typedef struct NestwireBatch {
  // Above zero. It stays the same from one draw to the next, and is never used again.
  uint64_t id;
  // The id of the node.
  const char *node;
  const struct NestwireMesh *mesh;
  const struct NestwireMaterial *material;
  size_t copy_count;
  // Sixteen numbers for each copy: its matrix to the world, by columns.
  const float *matrices;
  // Linear RGBA for each copy, which multiplies its colour, or null.
  const float *colors;
  // Whether all its matrices mirror, so that the front of a triangle is its clockwise side. Otherwise none does.
  bool mirrored;
  // Whether the last draw gave it another mesh. All three are true of a new batch.
  bool mesh_changed;
  bool material_changed;
  bool copies_changed;
} NestwireBatch;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library, such as "0.1.0".
const char *nestwire_version(void);

// An empty scene. It is null only if Nestwire has a fault.
struct NestwireScene *nestwire_new(void);

// Frees a scene, and all that has been borrowed from it. With the last scene, the library's threads end.
void nestwire_free(struct NestwireScene *scene);

// Gives the scene a copy of a file, which it finds in place of any on the disk at that path.
//
// # Safety
// `path` ends in a zero, and `bytes` has that length.
enum NestwireStatus nestwire_add_file(const struct NestwireScene *scene,
                                      const char *path,
                                      const uint8_t *bytes,
                                      size_t length);

// Opens a scene file or a model, in place of what the scene has. The result is `{"warnings": [...]}`.
//
// # Safety
// `path` ends in a zero.
enum NestwireStatus nestwire_open(const struct NestwireScene *scene, const char *path);

// Calls a method of the protocol. `params` is a JSON object, or null for none.
//
// # Safety
// Both texts end in a zero.
enum NestwireStatus nestwire_call(const struct NestwireScene *scene, const char *method, const char *params);

// Sets the parameter of that label to a number, or a switch to 0 or 1. Unlike `printf`, it does not depend on the locale.
//
// # Safety
// `label` ends in a zero.
enum NestwireStatus nestwire_set_number(const struct NestwireScene *scene,
                                        const char *label,
                                        double value);

// Changes the current frame.
enum NestwireStatus nestwire_seek(const struct NestwireScene *scene, double frame);

// The JSON result of the last function that gave a status, or the message of its error. It lasts until the next.
const char *nestwire_result(const struct NestwireScene *scene);

// Evaluates the current frame, and brings the batches up to date. The result is that of the method `evaluate`.
//
// After any status but OK and INCOMPLETE, the batches are as they were.
enum NestwireStatus nestwire_draw(const struct NestwireScene *scene);

// A batch of the last draw, in drawing order, or null past the last. It and all it points to last until the next draw.
const struct NestwireBatch *nestwire_batch(const struct NestwireScene *scene, size_t index);

// The id of a batch that the last draw has taken away, or 0 past the last.
uint64_t nestwire_removed(const struct NestwireScene *scene, size_t index);

// Stops the call that another thread is in. That gives CANCELLED, and keeps the results that it had finished.
void nestwire_cancel(const struct NestwireScene *scene);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NESTWIRE_H */

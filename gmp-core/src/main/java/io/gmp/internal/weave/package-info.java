/**
 * Weaving: adds safe points to compiled classes, so that a goroutine that computes can be made to
 * yield.
 *
 * <p>{@code Weaver} transforms one class: {@code Placement} says where, {@code MethodWeaver}
 * rewrites. {@code Weave} applies it to files at build time, and {@code Agent} to classes as they
 * load. {@code ArchiveWeaver} decides what changes in a directory or a jar, and {@code
 * Replacements} writes it. Woven code refers to the runtime only by the name {@code
 * io.gmp.SafePoints}.
 */
package io.gmp.internal.weave;

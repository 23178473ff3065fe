/**
 * What the engine hands to diagnostics: values, and the buffers that they wait in. Nothing here can
 * reach an engine or keep a goroutine alive.
 */
@NullMarked
package io.gmp.internal.observation;

import org.jspecify.annotations.NullMarked;

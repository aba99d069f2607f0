// Fences and keep-out zones: tinted glass with bright edges.

struct Pane {
    @builtin(position) clip: vec4f,
    // From 0 to 1 between its edges; 0.5 where there is none.
    @location(0) across: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) across: vec2f, @location(2) colour: vec4f) -> Pane {
    return Pane(frame.clip_from_eye * vec4f(from_eye(position, vec3f(0.0)), 1.0), across, colour);
}

@fragment
fn fragment(in: Pane) -> @location(0) vec4f {
    let to_edge_px = min(in.across, 1.0 - in.across) / max(fwidth(in.across), vec2f(1e-7));
    let edge = saturate(2.2 - to_edge_px.y) + 0.4 * saturate(1.3 - to_edge_px.x);
    // A tint that is faint by day would fill a night sky.
    let colour = saturate(in.colour);
    let alpha = colour.a * mix(0.11 - 0.07 * frame.night, 0.9, saturate(edge));
    return vec4f(colour.rgb * alpha * (0.2 + 0.6 * peak(frame.sky_light)), alpha);
}

// One bit of a restoring division or square root. The two differ only in what is subtracted: the
// divisor, or twice the root so far plus the bit on trial.
module fpu_divider_step #(
    parameter P = 53,
    parameter N = 56,
    parameter ODD = 0 // which bit of the pair this step decides
) (
    input  wire           sqrt_i,
    input  wire [P-1:0]   divisor_i,
    input  wire [N/2-1:0] pair_i, // one-hot: the two quotient bits of this cycle
    input  wire [N-1:0]   quotient_i,
    input  wire [N+1:0]   remainder_i,
    output wire [N-1:0]   quotient_o,
    output wire [N+1:0]   remainder_o
);
    wire [N-1:0] position;
    genvar i;
    generate
        for (i = 0; i < N; i = i + 1) begin : spread
            assign position[i] = i % 2 == ODD && pair_i[i/2];
        end
    endgenerate

    wire [N:0] trial = sqrt_i ? {quotient_i, 1'b0} | {1'b0, position}
                              : {1'b0, divisor_i, {N - P{1'b0}}};
    wire [N+1:0] difference = remainder_i - {1'b0, trial};
    wire fits = !difference[N+1];

    assign quotient_o = quotient_i | (position & {N{fits}});
    assign remainder_o = {fits ? difference[N:0] : remainder_i[N:0], 1'b0};
endmodule

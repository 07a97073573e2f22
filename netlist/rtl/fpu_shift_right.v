// Shifts a value down from the top of a wider word, and says whether a 1 fell out of it.
module fpu_shift_right #(
    parameter IN_BITS = 53,
    parameter WIDTH = 55, // more than IN_BITS
    parameter COUNT_BITS = 11
) (
    input  wire [IN_BITS-1:0]    value_i,
    input  wire [COUNT_BITS-1:0] count_i,
    output reg  [WIDTH-1:0]      value_o,
    output reg                   sticky_o
);
    localparam STEPS = $clog2(WIDTH + 1);

    // A count too large for the steps takes them all, which empties the word.
    wire saturate = |(count_i >> STEPS);

    reg take;
    integer k;
    always @* begin
        value_o = {value_i, {WIDTH - IN_BITS{1'b0}}};
        sticky_o = 1'b0;
        for (k = 0; k < STEPS; k = k + 1) begin
            take = count_i[k] || saturate;
            sticky_o = sticky_o | (take && |(value_o << (WIDTH - (1 << k))));
            value_o = take ? value_o >> (1 << k) : value_o;
        end
    end
endmodule

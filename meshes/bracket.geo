// A shelf bracket with a rib and two bolt holes, in millimetres.
// gmsh -3 bracket.geo
SetFactory("OpenCASCADE");

Box(1) = {0, 0, 0, 8, 60, 100};    // on the wall
Box(2) = {0, 0, 92, 120, 60, 8};   // under the shelf
Point(101) = {8, 26, 92};
Point(102) = {95, 26, 92};
Point(103) = {8, 26, 20};
Line(101) = {101, 102};
Line(102) = {102, 103};
Line(103) = {103, 101};
Curve Loop(101) = {101, 102, 103};
Plane Surface(101) = {101};
rib[] = Extrude {0, 8, 0} { Surface{101}; };
Cylinder(11) = {-1, 12, 70, 10, 0, 0, 4.5};
Cylinder(12) = {-1, 48, 70, 10, 0, 0, 4.5};
BooleanUnion(20) = { Volume{1}; Delete; }{ Volume{2, rib[1]}; Delete; };
BooleanDifference(21) = { Volume{20}; Delete; }{ Volume{11, 12}; Delete; };

Physical Volume("steel") = {21};
Physical Surface("bolts") = Surface In BoundingBox {-1, 5, 64, 9, 55, 76};
Physical Surface("shelf") = Surface In BoundingBox {-1, -1, 99, 121, 61, 101};

Mesh.MeshSizeMax = 9;
Mesh.MeshSizeFromCurvature = 10;
Mesh.ElementOrder = 2;
